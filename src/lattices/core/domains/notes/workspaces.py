"""Named groups of notes. A note joins one through its front matter."""

from typing import Annotated, ClassVar

import msgspec

from lattices.core.api import Event, Events, LatticesError, Model, Service, suggest, verb
from lattices.core.domains.notes import index
from lattices.core.domains.notes.library import Library
from lattices.core.domains.notes.texts import slug
from lattices.core.domains.notes.verbs import NoteInfo, Title, list_notes
from lattices.core.host import edits
from lattices.core.host.configs import ConfigFile, publish
from lattices.core.link import home

Colour = Annotated[str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$")]


class Look(Model):
    title: str | None = None
    brand: Colour | None = None


class WorkspacesFile(Model):
    """note-workspaces.json."""

    workspaces: dict[str, Look] = {}


publish("note-workspaces", WorkspacesFile)


class Workspace(Model):
    columns = "name title count brand"

    name: str
    title: str
    count: int
    brand: str | None = None


class WorkspaceList(Model):
    """`notes` is there when one workspace was asked for."""

    when_none = "No workspaces. Make one with: lattices canvas workspaces create NAME"

    workspaces: list[Workspace]
    notes: list[NoteInfo] | None = None


class WorkspaceChanged(Event):
    """A workspace of notes was made, or got another title or colour."""

    event: ClassVar[str] = "canvas.workspaces.changed"

    name: str


class Workspaces(Service):
    def __init__(self, events: Events) -> None:
        self._events = events
        self.file = ConfigFile(home.path("note-workspaces.json"), WorkspacesFile)

    def look(self, name: str | None) -> Look:
        return self.file.last_good().workspaces.get(name or "", Look())

    async def declare(self, name: str, **fields: str | None) -> None:
        async with self.file.writing:
            self.file.read()  # a broken file is not edited
            changes = [(["workspaces", name, field], value) for field, value in fields.items() if value]
            await edits.save(self.file, *changes)
        self._events.emit(WorkspaceChanged(name))


@verb("canvas.workspaces.create", changes=True, positional=("name",), listing="rare")
async def create(
    library: Library, workspaces: Workspaces, name: Title, title: Title | None = None, brand: Colour | None = None
) -> Workspace:
    """Name a group of notes, or change its title or colour. Calling it again is harmless.

    name: It is made a slug: `Web Shop` is `web-shop`.
    title: What its pins show.
    brand: Its pins' colour, such as #25c2a0.

    $ lattices canvas workspaces create "Web Shop" --brand "#25c2a0"
    """
    if not (key := slug(name)):
        raise LatticesError("invalid_params", f"{name!r} has no letter or digit.", "Give the workspace a name.")
    await workspaces.declare(key, title=title or workspaces.look(key).title or name, brand=brand)
    return (await list_workspaces(library, workspaces, key)).workspaces[0]


@verb("canvas.workspaces.list", positional=("name",), listing="rare")
async def list_workspaces(library: Library, workspaces: Workspaces, name: str | None = None) -> WorkspaceList:
    """See the workspaces, or one of them with its notes.

    name: The workspace.

    $ lattices canvas workspaces list web-shop
    """
    counts = await library.look_up(index.counts)

    def described(key: str) -> Workspace:
        look = workspaces.look(key)
        return Workspace(key, look.title or key, counts.get(key, 0), look.brand)

    known = sorted(filter(None, {*counts, *workspaces.file.read().workspaces}))
    if name is None:
        return WorkspaceList(list(map(described, known)))
    if slug(name) not in known:
        hint = suggest(name, known, "canvas.workspaces.list shows them.")
        raise LatticesError("workspace_not_found", f"There is no workspace {name[:100]!r}.", hint)
    return WorkspaceList([described(slug(name))], (await list_notes(library, name, limit=100_000)).notes)
