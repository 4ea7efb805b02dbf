"""Whose browser a call means, what its caller may reach, and the claim that its connection holds."""

import contextlib
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, Self, TypeVar, cast

import msgspec

from lattices.core.api import Call, Derived, Job, LatticesError, Model, Peer, Service, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.browser import addresses, sessions
from lattices.core.browser.callers import Caller, Options
from lattices.core.browser.elements import Spot
from lattices.core.domains.browser.sweeping import Sweep
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.runs.store import Runs
from lattices.core.host.background import Background
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import Action
from lattices.core.link import home
from lattices.core.remote.tethers import tether_of

P = ParamSpec("P")
R = TypeVar("R")

Words = Annotated[str, msgspec.Meta(min_length=1, max_length=10_000)]
REF = r"^\[?e[0-9]{1,20}\]?$"
Ref = Annotated[str, msgspec.Meta(pattern=REF)]
Milliseconds = Annotated[int, msgspec.Meta(ge=1, le=600_000), RARE]
_MOST_REDIRECTS = 3

EXECUTABLE = Setting[str]("browser.executable", str, "", "The Chromium or Chrome to run; by default one on PATH.")
ALLOWED_ORIGINS = Setting[list[str]](
    "browser.allowedOrigins",
    list[Annotated[str, msgspec.Meta(pattern=addresses.ORIGIN)]],
    [],
    "If any are given, the only origins that agents' pages may reach, such as localhost:3000 or *.example.com.",
)
LOCAL_PAGES = Setting[bool]("browser.allowLocalPages", bool, False, "Let agents open file: and chrome: pages.")
UPLOAD_FOLDERS = Setting[list[str]](
    "browser.uploadFolders", list[str], [], "Folders that agents may upload from, besides their working folder."
)


@verb("browser.sweep", listing="internal")
async def sweep(browser: "Browser", swept: Sweep) -> Model:
    """Delete the dead claims in the caller's folder. An MCP server that finds any claim there calls it as it starts."""
    await swept.clear(browser.caller.options)
    return Model()


class Connections(Service):
    """Numbers the connections that use the browser, and tells Action when one ends."""

    def __init__(self, action: Action, services: Services) -> None:
        self._action = action
        self._services = services
        self._numbers: dict[Peer, int] = {}
        self._counter = itertools.count(1)
        self._releases = Background()
        #: Who has a browser open, as of their latest open or close, and the hidden desktop that shows it.
        self.browsing: dict[str | None, str | None] = {}

    def number(self, peer: Peer) -> int:
        peer = tether_of(peer, self._services) or peer
        if peer.surface == "cli":
            return 0
        if peer not in self._numbers:
            self._numbers[peer] = next(self._counter)
            peer.on_close.append(lambda: self._ended(peer))
        return self._numbers[peer]

    def admit(self, call: Call) -> None:
        """While the person has taken over the desktop that shows its browser, an agent may only wait."""
        if (desktop := self.browsing.get(call.outsider)) and call.method != "browser.wait":
            self._services.get(Floors).of(desktop).admit(call)

    def busy(self) -> bool:
        return any(peer.outsider in self.browsing for peer in self._numbers)

    def _ended(self, peer: Peer) -> None:
        self._releases.start(self._release(self._numbers.pop(peer)))

    async def _release(self, number: int) -> None:
        with contextlib.suppress(LatticesError):
            if self._action.pid():
                await self._action.run(sessions.release, number)


@dataclass
class Browser(Derived):
    call: Call
    caller: Caller
    is_users: bool
    action: Action
    settings: Settings
    runs: Runs
    connections: Connections

    @classmethod
    async def provide(
        cls,
        call: Call,
        action: Action,
        settings: Settings,
        runs: Runs,
        connections: Connections,
        target: Literal["agent", "user"] | None = None,
    ) -> Self:
        """The browser that a call means.

        target: The agent's own browser, which is the default, or the person's.
        """
        options = Options.of(call.peer.env)
        for name in ("profile_root", "profile_dir", "session_dir", "artifact_dir"):
            if folder := getattr(options, name):
                setattr(options, name, str(call.path(folder)))
        options.chrome_app = options.chrome_app or settings.get(EXECUTABLE)
        caller = Caller(options, call.outsider, connections.number(call.peer), call.peer.pid)
        caller.origins = tuple(settings.get(ALLOWED_ORIGINS)) if call.outsider else ()
        caller.local_pages = not call.outsider or settings.get(LOCAL_PAGES)
        return cls(call, caller, target == "user", action, settings, runs, connections)

    async def run(self, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a job whose first parameter is a `Visit`."""
        if self.is_users:
            message = f"{self.call.method} needs DevTools, which the person's own browser does not offer."
            hint = (
                "There, use open, tabs, snapshot, read, click, fill, press, wait and screenshot; or leave out `target`."
            )
            raise LatticesError("unsupported", message, hint)
        self.connections.admit(self.call)
        return await self.action.run(cast(Job[Any, R], job), self.caller, *args, **kwargs)

    async def look(self, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a job that changes nothing, again if the page gave way to another meanwhile."""
        for _ in range(_MOST_REDIRECTS):
            try:
                return await self.run(job, *args, **kwargs)
            except LatticesError as error:
                if error.code != "page_changed":
                    raise
        return await self.run(job, *args, **kwargs)

    def folder(self) -> Path:
        """Where this caller's downloads, pictures and PDFs go."""
        return Path(self.caller.options.artifact_dir or self.runs.folder(self.call))

    def uploadable(self, text: str) -> str:
        path = self.call.path(text).resolve()
        if self.call.outsider and not any(_offers(each, path) for each in self._upload_folders()):
            folders = ", ".join(map(str, self._upload_folders()))
            hint = f"Those are in {folders}. Ask the person to add its folder to the setting browser.uploadFolders."
            raise LatticesError("upload_not_allowed", f"{path} is not among the files that agents may upload.", hint)
        if not path.is_file():
            raise LatticesError("file_not_found", f"There is no file {path}.", "Give the path of a file.")
        return str(path)

    def _upload_folders(self) -> list[Path]:
        allowed = [Path(each).expanduser() for each in self.settings.get(UPLOAD_FOLDERS)]
        working = [each for each in [self.call.path(".")] if each != each.parent]
        return [each.resolve() for each in (*working, self.folder(), *allowed)]


def _offers(folder: Path, path: Path) -> bool:
    """An agent that happens to work in the home folder gets none of what is hidden there, such as ~/.ssh."""
    if not path.is_relative_to(folder):
        return False
    state = Path(home.path()).resolve()
    if path.is_relative_to(state) and state.is_relative_to(folder):
        return False
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return not (hidden and Path.home().resolve().is_relative_to(folder))


@dataclass
class Page(Browser):
    @classmethod
    async def provide(cls, browser: Browser, tab: Words | None = None) -> Self:  # type: ignore[override]
        """The tab that a call means.

        tab: A tab's id; by default the current one.
        """
        browser.caller.tab = tab
        return cls(**vars(browser))


@dataclass
class Element(Derived):
    spot: Spot

    @classmethod
    async def provide(cls, ref: Ref | None = None, label: Words | None = None, selector: Words | None = None) -> Self:
        """The element that a call names.

        ref: An element's ref in a snapshot, as e12.
        label: Instead, its name or text.
        selector: Instead, a CSS selector.
        """
        if sum(each is not None for each in (ref, label, selector)) > 1:
            raise unclear("Give one of ref, label and selector.")
        return cls(Spot(ref, label, selector))


def unclear(hint: str) -> LatticesError:
    return LatticesError("invalid_params", "It is unclear what is meant.", hint)
