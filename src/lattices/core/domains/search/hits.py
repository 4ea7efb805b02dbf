"""A search's results, and how a domain offers its things to it."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lattices.core.api import Model
from lattices.core.api.registries import Hooks, Registry
from lattices.core.domains.search.corpus import Match
from lattices.core.domains.search.queries import Query
from lattices.core.domains.search.scope import Scope
from lattices.core.domains.search.times import Period, ago

T = TypeVar("T")


class NextCall(Model):
    """The call that goes to a hit, or reads it where no window shows it."""

    method: str
    params: dict[str, Any]


class Hit(Model, kw_only=True):
    """`kind` is window, project, session, terminal, process, note or screen. `snippet` marks what matched «so», and
    `matchSources` names the fields that did."""

    columns = "kind title match wid seen"

    kind: str
    title: str
    snippet: str | None = None
    wid: int | None = None
    app: str | None = None
    session: str | None = None
    pane_id: str | None = None
    path: str | None = None
    pid: int | None = None
    last_interaction: str | None = None
    score: float = 0
    match_sources: list[str] = []
    action: NextCall

    @property
    def match(self) -> str | None:
        return self.snippet

    @property
    def seen(self) -> str | None:
        return self.last_interaction and ago(self.last_interaction)


class Candidate(NamedTuple):
    score: float
    #: When it was last used or seen, if that is known.
    at: float | None
    #: Called only for those that make the list.
    hit: Callable[[], Hit]


@dataclass
class Search:
    scope: Scope
    query: Query
    period: Period
    limit: int

    def call(self, method: str, **params: object) -> NextCall:
        return NextCall(method, params | ({"desktop": self.scope.desktop} if self.scope.desktop else {}))


Find = Callable[[Search], Awaitable[Iterable[Candidate]]]
SOURCES = Registry[Find]("source")
#: The original's names for sources, each with those that it means here.
OTHER_NAMES = Hooks[str]("source's other name")


def source(name: str, *other_names: str) -> Callable[[Find], Find]:
    """Declare a source of search.query. One that raises a LatticesError is reported, and the others still answer."""

    def declare(find: Find) -> Find:
        SOURCES[name] = find
        for each in other_names:
            OTHER_NAMES.add(name, each)
        return find

    return declare


def candidates(
    matches: Iterable[Match[T]], describe: Callable[[T], Hit], used: Callable[[T], float | None] = lambda thing: None
) -> list[Candidate]:
    """What a source returns for the matches of a Corpus."""

    def hit_of(match: Match[T]) -> Hit:
        hit = describe(match.thing)
        hit.snippet, hit.match_sources = match.snippet, match.names
        return hit

    return [Candidate(each.score, used(each.thing), partial(hit_of, each)) for each in matches]
