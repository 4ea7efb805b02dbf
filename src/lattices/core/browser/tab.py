"""One tab, as its events tell of it."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

from lattices.core.api import LatticesError, Model
from lattices.core.browser import logs, worlds
from lattices.core.browser.devtools import Json, ProtocolError, Wire
from lattices.core.browser.frames import Frames
from lattices.core.browser.worlds import World
from lattices.core.host.pulse import Pulse
from lattices.core.host.refs import Refs

VIEWPORT = (1280, 720)
_MOST_ALERTS = 20
_BODIES = {"maxTotalBufferSize": 20 << 20, "maxResourceBufferSize": 2 << 20, "maxPostDataSize": 1}


class PageDialog(Model):
    """An alert has been acknowledged already. Any other kind is `open` until browser.dialog answers it."""

    type: str
    message: str
    open: bool

    def __str__(self) -> str:
        text = self.message or "Leave this page? Changes may be lost." * (self.type == "beforeunload")
        return f"{self.type} dialog {text!r}" + (" is open: answer it with browser.dialog" * self.open)


@dataclass
class Family:
    """What the tabs of one session share. Its counters outlive any browser, so a name is never given twice."""

    for_agent: bool
    refs: Refs
    tab_numbers: Iterator[int]
    pulse: Pulse = field(default_factory=Pulse)
    #: An allow-list is in force.
    fenced: bool = False
    #: The origins that its tabs have shown, whose storage a profile may have to keep.
    visited: dict[str, None] = field(default_factory=dict)
    secrets: logs.Secrets = field(default_factory=logs.Secrets)


class Tab:
    def __init__(self, wire: Wire, target: str, family: Family, *, headed: bool) -> None:
        self.wire = wire
        self.target = target
        self.family = family
        self.headed = headed
        self.until = family.pulse.until
        self.frames = Frames(target, family.refs.mint, for_agent=family.for_agent)
        self.network = logs.Network()
        self.console: deque[logs.ConsoleMessage] = deque(maxlen=logs.MOST_KEPT)
        self.url = "about:blank"
        #: The request for the latest document, which tells its status or why it failed.
        self.document: logs.Request | None = None
        #: How many documents it has shown, loads it has begun, navigations its pages asked for and windows they opened.
        self.commits = self.loads = self.asked_to_go = self.popups = 0
        self.loading = self._fetching = self._parsing = False
        #: It did not answer the latest call.
        self.stuck = False
        self.dialog: PageDialog | None = None
        #: What a prompt's field holds to begin with.
        self.offered_answer = ""
        self.alerts: list[PageDialog] = []
        #: A file chooser that has opened, and its input. One that a script opened has none.
        self.chooser: tuple[Wire, int | None] | None = None
        #: Why it can no longer be used.
        self.end: LatticesError | None = None
        self._attended: set[asyncio.Timeout] = set()
        self.resize(None)
        self.ready = self._attach(wire)

    @cached_property
    def name(self) -> str:
        return f"t{next(self.family.tab_numbers)}"

    @property
    def shown_url(self) -> str:
        return self.family.secrets.out_of_url(self.url)

    @property
    def arriving(self) -> bool:
        """A new document has been asked for and is not yet whole."""
        return self._fetching or self._parsing

    def resize(self, size: tuple[int, int] | None) -> asyncio.Future[Json]:
        if not size and self.headed:
            return self.wire.send("Emulation.clearDeviceMetricsOverride")
        width, height = size or VIEWPORT
        metrics = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        return self.wire.send("Emulation.setDeviceMetricsOverride", **metrics, deviceScaleFactor=1, mobile=False)

    async def top(self) -> World:
        if not await self.until(lambda: self.target in self.frames.worlds, 5):
            raise ProtocolError("The page has no document.")
        return self.frames.worlds[self.target]

    def take_dialog(self) -> PageDialog | None:
        """The open dialog, or else the alerts that nobody has been told of."""
        alerts, self.alerts = self.alerts, []
        return self.dialog or (
            PageDialog("alert", "\n".join(each.message for each in alerts), False) if alerts else None
        )

    @contextlib.asynccontextmanager
    async def attending(self, seconds: float) -> AsyncIterator[None]:
        """A dialog, a crash or a busy loop leaves commands unanswered, so each ends the body with an error."""
        if self.end or self.dialog:
            raise self._trouble(seconds)
        try:
            async with asyncio.timeout(seconds) as limit:
                self._attended.add(limit)
                try:
                    yield
                    self.stuck = False
                finally:
                    self._attended.discard(limit)
        except TimeoutError:
            raise self._trouble(seconds) from None
        except ProtocolError as error:
            message = f"The page changed under the call: {error}"
            raise self.end or LatticesError("page_changed", message, "Look at it again.") from None

    def _trouble(self, seconds: float) -> LatticesError:
        if self.end:
            return self.end
        if self.dialog:
            return LatticesError("dialog_open", f"A {self.dialog}.", "Give accept, true or false.")
        if self.arriving:
            message = f"The page is still loading after {seconds:g} seconds."
            return LatticesError("page_loading", message, "Wait with browser.wait, or open another page.")
        self.stuck = True
        message = f"The page did not answer within {seconds:g} seconds."
        return LatticesError("timeout", message, "If it is stuck, browser.open replaces the tab.")

    def finish(self, cause: LatticesError) -> None:
        self.end = self.end or cause
        self._interrupt()
        self.family.pulse.beat()

    def _interrupt(self) -> None:
        for limit in self._attended:
            if not limit.expired():
                limit.reschedule(0)

    def _attach(self, wire: Wire) -> asyncio.Future[Json]:
        """A new target waits for us, so our scripts run before any of its own."""
        wire.listener = partial(self._heard, wire)
        isolated, hooks = worlds.scripts(for_agent=self.family.for_agent)
        for domain in ("Page", "Runtime", "Log"):
            wire.send(f"{domain}.enable")
        wire.send("Network.enable", **_BODIES, enableDurableMessages=True)  # also bodies that the page never reads
        wire.send("Page.addScriptToEvaluateOnNewDocument", source=isolated, worldName=worlds.NAME, runImmediately=True)
        wire.send("Page.addScriptToEvaluateOnNewDocument", source=hooks, runImmediately=True)
        wire.send("Emulation.setFocusEmulationEnabled", enabled=True)
        inner = [{"type": "iframe"}, {"type": "worker"}, {"type": "worklet"}]
        wire.send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=inner)
        return wire.send("Runtime.runIfWaitingForDebugger")

    def _heard(self, wire: Wire, method: str, params: Json) -> None:
        if method.startswith("Network."):
            self._heard_network(wire, method, params)
        elif message := logs.message_in(method, params):
            self.console.append(message)
        else:
            self.frames.heard(wire, method, params)
            self._heard_page(wire, method, params)
            if params.get("frame", {}).get("id", params.get("frameId")) == self.target:
                self._heard_top_frame(method, params)
        self.family.pulse.beat()

    def _heard_network(self, wire: Wire, method: str, params: Json) -> None:
        self.network.heard(wire, method, params)
        if method == "Network.requestWillBeSent":
            if params.get("type") == "Document" and params.get("frameId") == self.target:
                self.document, self._fetching = self.network.requests[-1], True
        elif self.document and self.document.failure == "net::ERR_ABORTED":
            self._fetching = False

    def _heard_page(self, wire: Wire, method: str, params: Json) -> None:
        match method:
            case "Target.attachedToTarget" if params["targetInfo"]["type"] == "iframe":
                self._attach(Wire(wire.pipe, params["sessionId"]))
            case "Target.attachedToTarget":  # a page's workers wait for us too, wanted or not
                Wire(wire.pipe, params["sessionId"]).send("Runtime.runIfWaitingForDebugger")
                wire.send("Target.detachFromTarget", sessionId=params["sessionId"])
            case "Page.domContentEventFired" if wire is self.wire:
                self._parsing = False
            case "Page.javascriptDialogOpening":
                self.offered_answer = params.get("defaultPrompt", "")
                self._opened(PageDialog(params["type"], params["message"][:1000], True))
            case "Page.javascriptDialogClosed":
                self.dialog = None
            case "Page.windowOpen":
                self.popups += 1
            case "Page.fileChooserOpened":
                self.chooser = wire, params.get("backendNodeId")
            case "Inspector.targetCrashed" if wire is self.wire:
                hint = "Call again: the page is loaded anew."
                self.finish(LatticesError("tab_crashed", f"The tab at {self.shown_url[:200]} crashed.", hint))
                wire.pipe.root.send("Target.closeTarget", targetId=self.target)
            case "detached" if wire is self.wire:
                closed = LatticesError("tab_closed", "The tab was closed.", "browser.tabs shows the open ones.")
                self.finish(closed)

    def _heard_top_frame(self, method: str, params: Json) -> None:
        match method:
            case "Page.frameRequestedNavigation" if params["disposition"] == "currentTab":
                self.asked_to_go += 1
            case "Page.frameRequestedNavigation":
                self.popups += 1
            case "Page.frameStartedLoading":
                self.loading, self.loads = True, self.loads + 1
            case "Page.frameStoppedLoading":
                self.loading = self._fetching = self._parsing = False
            case "Page.navigatedWithinDocument":
                self.url = params["url"]
            case "Page.frameNavigated":
                frame = params["frame"]
                self.url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
                self._fetching, self._parsing, self.commits = False, True, self.commits + 1
                self.network.left_page(frame["loaderId"])
                for message in self.console:
                    message.earlier_page = True
                if frame["securityOrigin"].startswith("http"):
                    self.family.visited[frame["securityOrigin"]] = None

    def _opened(self, dialog: PageDialog) -> None:
        # An alert offers no choice. A page that raises them without end is left stopped at one.
        if dialog.type == "alert" and len(self.alerts) < _MOST_ALERTS:
            self.alerts.append(dialog)
            self.wire.send("Page.handleJavaScriptDialog", accept=True)
        else:
            self.dialog = dialog
            self._interrupt()
