"""Where the palette's rows come from: what it holds, and what the daemon finds a moment later."""

import asyncio
import contextlib
import shlex
from functools import cache
from pathlib import Path

import msgspec

from lattices.core.api import LatticesError, Model
from lattices.core.api.catalogue import Method, catalogue
from lattices.core.blink.daemon import Daemon
from lattices.core.blink.palette.matching import Found, Index, find
from lattices.core.domains.palette.entries import Entry, brief
from lattices.core.domains.palette.serving import PaletteEntries, PaletteStock
from lattices.core.domains.search.verbs import Hits
from lattices.core.host.files import write_atomically
from lattices.core.link import home

_MOST_RECENT, _RECENT_SHOWN = 40, 3
_MOST_HITS = 12
_catalogue = cache(catalogue)


class _Recent(Model):
    version: int
    keys: list[str]


def shows_on_the_desk(verb: Method) -> bool:
    """A verb that leaves a receipt does, so its output need not be read."""
    result = _catalogue().types.get(verb.result.get("$ref", "").rpartition("/")[2], {})
    return "receipt" in result.get("properties", ())


class Sources:
    def __init__(self, daemon: Daemon) -> None:
        self.verbs: dict[str, Method] = {}
        self._daemon = daemon
        self._stamp = 0
        self._desk = self._stock = self._verbs = self._recent = Index()
        self._by_key: dict[str, Entry] = {}
        self._file = Path(home.path("palette-recent.json"))
        self._recent_keys: list[str] = []
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._recent_keys = msgspec.json.decode(self._file.read_bytes(), type=_Recent).keys

    @property
    def stocked(self) -> bool:
        return bool(self._stamp)

    def set_desk(self, entries: list[Entry]) -> None:
        self._desk = Index(entries)

    async def restock(self) -> bool:
        """Whether anything is new."""
        asked = {"known": self._stamp}
        stock = await self._daemon.ask(PaletteStock, "palette.stock", asked)
        if stock.entries is None:
            return False
        await asyncio.to_thread(self._index, stock.entries)
        self._stamp = stock.stamp
        return True

    def find(self, query: str) -> Found:
        if line := self._command_line(query):
            return Found([line], [])
        if query.strip():
            return find([self._desk, self._recent, self._stock, self._verbs], query)
        waiting = [each for each in self._desk.entries if each.kind == "request"]
        return find([Index([*waiting, *self._recent.entries[:_RECENT_SHOWN]]), self._desk, self._stock], "")

    async def understand(self, query: str) -> list[Entry]:
        with contextlib.suppress(LatticesError):
            return (await self._daemon.ask(PaletteEntries, "palette.understand", {"text": query})).entries
        return []

    async def search(self, query: str) -> list[Entry]:
        with contextlib.suppress(LatticesError):
            hits = await self._daemon.ask(Hits, "search.query", {"query": query, "limit": _MOST_HITS})
            return [
                Entry(each.kind, brief(each.title), brief(each.snippet or ""), each.action.method, each.action.params)
                for each in hits.results
            ]
        return []

    async def remember(self, entry: Entry) -> None:
        """Only what is in stock, so no window's title and nothing typed is kept."""
        if entry.key in self._by_key and not entry.careful:
            self._recent_keys = list(dict.fromkeys([entry.key, *self._recent_keys]))[:_MOST_RECENT]
            self._recall()
            content = msgspec.json.encode(_Recent(1, self._recent_keys))
            with contextlib.suppress(OSError):
                await asyncio.to_thread(write_atomically, self._file, content, durable=False)

    def _index(self, entries: list[Entry]) -> None:
        if not self.verbs:
            listed = [each for each in _catalogue().methods if each.listing != "stream"]
            listed.sort(key=lambda each: each.listing != "common")
            self._verbs = Index(Entry("verb", each.method, each.use_when, each.method) for each in listed)
            self.verbs = {each.method: each for each in listed}
        self._stock = Index(entries)
        self._by_key = {each.key: each for each in (*entries, *self._verbs.entries)}
        self._recall()

    def _recall(self) -> None:
        self._recent = Index(self._by_key[each] for each in self._recent_keys if each in self._by_key)

    def _command_line(self, query: str) -> Entry | None:
        """A verb's name with arguments after it, or a slash and anything that the CLI takes."""
        line = query.strip().removeprefix("/")
        name, _, rest = line.partition(" ")
        verb = self.verbs.get(name)
        if not (name.replace(".", "").isalpha() if query.startswith("/") else rest and verb):
            return None
        try:
            words = [name, *shlex.split(rest)]
        except ValueError:
            return None
        about, careful = (verb.use_when, verb.destructive) if verb else ("", False)
        return Entry("line", brief(line), about, "cli.run", {"words": words}, careful=careful)
