"""Where Blink's windows are. No window table lists them, so Blink keeps a file that every process can read."""

from pathlib import Path

import msgspec

from lattices.core.api import FrozenModel, LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.host.files import write_atomically
from lattices.core.link import home, pidlock


class Overlay(FrozenModel):
    frame: Rect
    #: It acts as the person, so agents may not see it.
    guarded: bool
    #: It lies over every window, and takes the clicks meant for them.
    solid: bool


def process_name(desktop: str) -> str:
    """Of the Blink that draws on a hidden desktop, or with no name on the person's."""
    return f"blink-{desktop}" if desktop else "blink"


def publish(desktop: str, overlays: list[Overlay]) -> bool:
    """False on a full disk. The old list goes even then, since it would let agents at what has opened since."""
    try:
        write_atomically(_file(desktop, "windows"), msgspec.json.encode(overlays) if overlays else b"", durable=False)
    except OSError:
        _file(desktop, "windows").unlink(missing_ok=True)
        return False
    return True


def on(desktop: str) -> list[Overlay]:
    if not pidlock.holder(str(_file(desktop, "lock"))):
        return []
    try:
        return msgspec.json.decode(_file(desktop, "windows").read_bytes() or b"[]", type=list[Overlay])
    except FileNotFoundError:
        message = "Blink could not record where its windows are."
        raise LatticesError("storage_failed", message, "Free some disk space, and call again.") from None


def guarded(desktop: str, area: Rect) -> list[Rect]:
    """The parts of an area that agents may not see."""
    return [part for each in on(desktop) if each.guarded and (part := each.frame & area).area]


def takes_clicks(desktop: str, point: tuple[int, int]) -> bool:
    return any(each.solid and each.frame.contains(*point) for each in on(desktop))


def _file(desktop: str, kind: str) -> Path:
    return Path(home.path("run", f"{process_name(desktop)}.{kind}"))
