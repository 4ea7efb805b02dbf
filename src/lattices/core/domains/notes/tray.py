"""Notes in the tray's menu."""

from lattices.core.api import verb
from lattices.core.api.services import Services
from lattices.core.api.wording import clipped
from lattices.core.domains.canvas.blink import Canvas
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.notes import pins, verbs
from lattices.core.domains.notes.library import Library
from lattices.core.domains.notes.pinboard import Pinboard
from lattices.core.domains.ui.menu import MenuEntry, tray_entries

_RECENT = 12


@verb("canvas.jot", changes=True, who="person", backend="blink")
async def jot(canvas: Canvas, desk: Desk, library: Library, board: Pinboard) -> pins.Pinned:
    """Pin a new, empty note and start typing in it.

    $ lattices canvas jot
    """
    pinned = await pins.pin(canvas, pins.Where(desk, {}), library, board, body="")
    return await pins.focus(canvas, desk, library, board, pinned.id, edit=True)


@tray_entries("notes")
async def entries(services: Services) -> list[MenuEntry]:
    library, board = services.get(Library), services.get(Pinboard)
    recent = (await verbs.list_notes(library, limit=_RECENT)).notes if library.path.exists() else []

    def toggle(note: verbs.NoteInfo) -> MenuEntry:
        pinned, label = bool(board.get("", note.id)), clipped(note.title, 50)
        return MenuEntry(label, "canvas.unpin" if pinned else "canvas.pin", {"id": note.id}, pinned)

    unpinning = [MenuEntry("Unpin all", "canvas.unpin", {"all": True})] if board.on("") else []
    return [MenuEntry("New note", "canvas.jot"), MenuEntry("Notes", entries=[*map(toggle, recent), *unpinning])]
