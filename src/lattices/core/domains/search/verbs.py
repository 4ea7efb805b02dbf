"""The one search."""

import asyncio
import heapq
import time
from typing import Annotated

import msgspec

from lattices.core.api import LatticesError, Model, suggest, verb
from lattices.core.api.models import RARE
from lattices.core.domains.search.hits import OTHER_NAMES, SOURCES, Candidate, Hit, Search
from lattices.core.domains.search.queries import Query, QueryText
from lattices.core.domains.search.scope import Scope
from lattices.core.domains.search.times import Period, written

Limit = Annotated[int, msgspec.Meta(ge=1, le=1000)]

_PATIENCE = 5
#: What use within so many seconds adds. It orders hits that fit alike, and never outweighs a better fit.
_RECENT = ((1, 0.04), (300, 0.03), (3600, 0.02), (86_400, 0.01))


class Hits(Model):
    """`more` says that the limit left some out. `skipped` names each source that did not answer, and why."""

    when_none = "Nothing matches."

    results: list[Hit]
    more: bool | None = None
    skipped: list[str] | None = None


class BestWindow(Hits):
    def __str__(self) -> str:
        return str(self.results[0].wid)


def _sources_named(names: list[str] | None) -> list[str]:
    meant: list[str] = []
    known = {name: [name] for name in SOURCES} | {"all": list(SOURCES)}
    known |= {name: OTHER_NAMES.under(name) for name in OTHER_NAMES.names()}
    for name in ",".join(names or ["all"]).split(","):
        if not (sources := known.get(name.strip().lower())):
            hint = suggest(name, SOURCES, f"The sources are: {', '.join(SOURCES)}.")
            raise LatticesError("invalid_params", f"There is no source {name[:100]!r}.", hint, list(SOURCES))
        meant += sources
    return list(dict.fromkeys(meant))


async def _gathered(search: Search, names: list[str]) -> tuple[list[Candidate], list[str]]:
    skipped: list[str] = []
    # One deadline for all, since sources wait for things that they share.
    deadline = asyncio.get_running_loop().time() + _PATIENCE

    async def ask(name: str) -> list[Candidate]:
        try:
            async with asyncio.timeout_at(deadline):
                return list(await SOURCES[name](search))
        except LatticesError as error:
            skipped.append(f"{name}: {error.message}")
        except TimeoutError:
            skipped.append(f"{name}: No answer within {_PATIENCE} seconds.")
        return []

    answers = await asyncio.gather(*map(ask, names))
    return [each for answer in answers for each in answer if search.period.holds(each.at)], skipped


@verb("search.query", positional=("query",))
async def query(
    scope: Scope,
    period: Period,
    query: QueryText,
    sources: list[str] | None = None,
    limit: Limit = 20,
    recency: Annotated[bool, RARE] = True,
    wid: Annotated[bool, RARE] = False,
    deep: Annotated[bool, RARE] = False,
) -> Hits:
    """Find a window, project, session, process, note, or text in a terminal or once on screen. Typo-tolerant;
    a hit's action goes to it.

    query: Words or a "phrase".
    sources: Of windows, projects, sessions, terminals, processes, notes, ocr.
    limit: The most hits.
    recency: Of hits that fit alike, put the one used last first.
    wid: Only the best hit that has a window. The CLI prints its id alone.
    deep: Search every source, whatever `sources` says.

    $ lattices search pull request
    $ lattices search ECONNREFUSED --sources terminals,ocr --after 2h
    $ lattices search invoice --wid
    """
    search, now = Search(scope, Query.parse(query), period, limit), time.time()
    found, skipped = await _gathered(search, _sources_named(None if deep else sources))

    def score(candidate: Candidate) -> float:
        age = now - candidate.at if recency and candidate.at else None
        return candidate.score * (1 + next((bonus for most, bonus in _RECENT if age is not None and age < most), 0))

    def hit_of(candidate: Candidate) -> Hit:
        hit = candidate.hit()
        hit.score, hit.last_interaction = round(score(candidate), 2), written(candidate.at) if candidate.at else None
        return hit

    if not wid:
        best = heapq.nlargest(limit, found, key=score)
        return Hits(list(map(hit_of, best)), len(found) > limit or None, skipped or None)
    if shown := next((each for each in map(hit_of, sorted(found, key=score, reverse=True)) if each.wid), None):
        return BestWindow([shown])
    raise LatticesError("window_not_found", f"No window matches {query[:100]!r}.", "Search without wid.")
