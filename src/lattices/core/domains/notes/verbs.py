"""Reading, writing and finding notes. None of it needs a display."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated, Self

import msgspec

from lattices.core.api import Count, LatticesError, Model, verb
from lattices.core.api.models import RARE
from lattices.core.domains.notes import index
from lattices.core.domains.notes.folder import SUFFIX, Loaded
from lattices.core.domains.notes.index import Among, Row
from lattices.core.domains.notes.library import Library
from lattices.core.domains.notes.merging import merged
from lattices.core.domains.notes.texts import LONGEST_TITLE, NoteText, slug
from lattices.core.domains.search.hits import Candidate, Hit, NextCall, Search, candidates, source
from lattices.core.domains.search.queries import Query, QueryText
from lattices.core.domains.search.times import ago, written
from lattices.core.domains.search.verbs import Limit

Title = Annotated[str, msgspec.Meta(max_length=LONGEST_TITLE)]
Tags = Annotated[list[Annotated[str, msgspec.Meta(max_length=40)]], msgspec.Meta(max_length=20)]


class NoteInfo(Model, kw_only=True):
    """A note without its body. `snippet` marks what a search matched «so»."""

    columns = "id title workspace changed snippet"

    id: str
    title: str
    path: str
    updated: str
    workspace: str | None = None
    tags: list[str] = []
    snippet: str | None = None

    @property
    def changed(self) -> str:
        return ago(self.updated)

    @classmethod
    def of(cls, library: Library, row: Row, **more: str | None) -> Self:
        path, tags = library.file(row.id), row.tags.splitlines()
        fields = {"id": row.id, "title": row.title, "path": path, "workspace": row.workspace, "tags": tags}
        return cls(updated=written(row.updated), **fields, **more)  # type: ignore[arg-type]


class Note(NoteInfo, kw_only=True):
    """`body` is the file's Markdown, without its front matter and its last line end."""

    columns = ""

    body: str
    warning: str | None = None

    @classmethod
    def read(cls, library: Library, note: Loaded) -> Self:
        warning = _garbled(note.id, note.text).message if note.text.garbled else None
        return cls.of(library, Row.of(note), body=note.text.body, warning=warning)


class Body(Note):
    def __str__(self) -> str:
        return self.body


class Saved(Note):
    def __str__(self) -> str:
        return f"{self.id}  {self.path}"


class Appended(NoteInfo):
    columns = ""

    def __str__(self) -> str:
        return f"{self.id}  {self.path}"


class NoteList(Model):
    when_none = "No notes. Make one with: lattices canvas notes create TITLE BODY"

    notes: list[NoteInfo]
    more: bool | None = None


class FoundNotes(NoteList):
    when_none = "No note matches."


class Deleted(Model):
    """`path` is the file in the trash."""

    id: str
    path: str


def _garbled(note: str, text: NoteText) -> LatticesError:
    message = f"{note}{SUFFIX}:{text.garbled}: the text is not UTF-8."
    return LatticesError("invalid_note", message, "Save it as UTF-8 in an editor, or write it without a base.")


def _with_fields(text: NoteText, **fields: str | list[str] | None) -> NoteText:
    for name, value in fields.items():
        if value is not None:
            text = text.with_field(name, value)
    return text


@verb("canvas.notes.create", changes=True, positional=("title", "body"), listing="rare")
async def create(
    library: Library, title: Title = "", body: str = "", tags: Tags | None = None, workspace: Title | None = None
) -> Saved:
    """Make a Markdown note, as a file that any editor can change. Its id comes from its title.

    title: Without one, the body's opening heading is the title.
    body: Markdown.
    tags: Words to find it by.
    workspace: The workspace that it joins.

    $ lattices canvas notes create "Release plan" "- [ ] Tag the build"
    """
    fields = {"title": title, "created": written(time.time()), "workspace": workspace and slug(workspace)}
    text = _with_fields(NoteText(body=body), **fields, tags=tags)
    return Saved.read(library, await asyncio.to_thread(library.folder.create, text.title(""), text))


@verb("canvas.notes.get", positional=("id",))
async def get(library: Library, id: str) -> Body:
    """Read a note, with the person's edits.

    id: The note.

    $ lattices canvas notes get release-plan
    """
    return Body.read(library, await library.on(id, lambda folder: folder.read(id)))


@verb("canvas.notes.write", destructive=True, positional=("id", "body"))
async def write(
    library: Library,
    id: str,
    body: str | None = None,
    base: str | None = None,
    title: Annotated[Title | None, RARE] = None,
    tags: Annotated[Tags | None, RARE] = None,
    workspace: Annotated[Title | None, RARE] = None,
) -> Saved:
    """Replace a note's body.

    id: The note.
    body: Markdown.
    base: The body that you changed; edits made since are kept.
    title: A new title. The id stays.
    tags: Its tags from now on.
    workspace: The workspace that it moves to; empty for none.

    $ lattices canvas notes write release-plan "- [x] Tag the build"
    """

    def change(text: NoteText) -> NoteText:
        if text.garbled and (body is None or base is not None):
            raise _garbled(id, text)
        if body is not None:
            text = replace(text, body=body if base is None else merged(base, body, text.body))
        return _with_fields(text, title=title, tags=tags, workspace=workspace and slug(workspace))

    return Saved.read(library, await library.on(id, lambda folder: folder.rewrite(id, change)))


@verb("canvas.notes.append", changes=True, positional=("id", "text"))
async def append(library: Library, id: str, text: str) -> Appended:
    """Add lines to a note, even during edits.

    id: The note.
    text: Markdown.

    $ lattices canvas notes append release-plan "- [ ] Announce it"
    """
    lines = text.replace("\r\n", "\n").removesuffix("\n")
    return Appended.of(library, Row.of(await library.on(id, lambda folder: folder.append(id, lines))))


@verb("canvas.notes.delete", destructive=True, positional=("id",), listing="rare")
async def delete(library: Library, id: str) -> Deleted:
    """Move a note to notes/.trash, which closes its pin.

    id: The note.

    $ lattices canvas notes delete release-plan
    """
    path = await library.on(id, lambda folder: folder.discard(id))
    library.expect_gone(id)
    return Deleted(id, str(path))


@verb("canvas.notes.list", listing="rare")
async def list_notes(
    library: Library, workspace: str | None = None, tag: str | None = None, limit: Count = 100
) -> NoteList:
    """See the notes, the one changed last first.

    workspace: Only this workspace's.
    tag: Only those with this tag.
    limit: The most notes.

    $ lattices canvas notes list --tag release
    """
    among = Among(workspace and slug(workspace), tag)
    rows = await library.look_up(lambda database: index.newest(database, among, limit + 1))
    return NoteList([NoteInfo.of(library, each) for each in rows[:limit]], len(rows) > limit or None)


@verb("canvas.notes.search", positional=("query",), listing="rare")
async def search(
    library: Library, query: QueryText, workspace: str | None = None, tag: str | None = None, limit: Limit = 20
) -> FoundNotes:
    """Find notes by words of their title, tags or body. search.query finds them among everything else.

    query: Words or a "phrase".
    workspace: Only this workspace's.
    tag: Only those with this tag.
    limit: The most notes.

    $ lattices canvas notes search tag the build
    """
    asked, among = Query.parse(query), Among(workspace and slug(workspace), tag)
    found = await library.look_up(lambda database: index.find(database, asked, among, limit + 1))
    notes = [NoteInfo.of(library, each.thing, snippet=each.snippet) for each in found[:limit]]
    return FoundNotes(notes, len(found) > limit or None)


@source("notes")
async def notes(search: Search) -> list[Candidate]:
    library = search.scope.services.get(Library)
    if not library.path.exists():
        return []

    def describe(row: Row) -> Hit:
        action = NextCall("canvas.notes.get" if search.scope.call.agent else "canvas.focus", {"id": row.id})
        return Hit(kind="note", title=row.title, path=library.file(row.id), action=action)

    among = Among(after=search.period.after, before=search.period.before)
    found = await library.look_up(lambda database: index.find(database, search.query, among, search.limit + 1))
    return candidates(found, describe, lambda row: row.updated)
