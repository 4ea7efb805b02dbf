"""What the HUD shows. Leases and questions live in the daemon, so Blink can crash and lose none."""

import asyncio

from lattices.core.api import Call, Events, LatticesError, Model, job
from lattices.core.api.services import Resident, Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import readable
from lattices.core.domains.approvals import Approvals, PendingApproval
from lattices.core.domains.canvas.blink import Blink, Screen, on_start
from lattices.core.domains.canvas.cues import CallingDaemon, Cues, short_name
from lattices.core.domains.computer.floor import TAKING, Floors, Lease
from lattices.core.domains.computer.leases import ATTENTION
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.domains.hotkeys.holding import Hotkeys
from lattices.core.domains.hotkeys.keymap import STOP
from lattices.core.host.settings import Settings

#: How long an agent that acts without a lease stays on the HUD after each act.
_LINGERS = 5


class Holder(Model):
    agent: str
    task: str
    caption: str
    attention: bool


class Question(Model):
    id: str
    agent: str
    wish: str
    task: str


class Watch(Model):
    holder: Holder | None = None
    #: The oldest of `questions`.
    question: Question | None = None
    questions: int = 0
    stop_key: str | None = None


@job
async def show(daemon: CallingDaemon, watch: Watch) -> Model:
    from lattices.core.blink.hud import Hud

    hud = daemon.services.get(Hud)
    daemon.on_leaving(hud.remove)
    hud.show(watch)
    return Model()


@job
async def step_aside(services: Services, point: Rect) -> bool:
    from lattices.core.blink.hud import Hud
    from lattices.core.blink.shell import Shell

    shell = services.get(Shell)
    moved = services.get(Hud).make_way(shell.to_qt(point).topLeft())
    await shell.painted()
    return moved


class Supervision(Resident):
    woken_by = (TAKING, "approvals.changed")

    def __init__(
        self,
        cues: Cues,
        blink: Blink,
        floors: Floors,
        approvals: Approvals,
        person: PersonsSession,
        events: Events,
        hotkeys: Hotkeys,
    ) -> None:
        self._cues = cues
        self._blink = blink
        self._floor = floors.of("")
        self._approvals = approvals
        self._person = person
        self._events = events
        self._hotkeys = hotkeys
        self._shown = Watch()
        self._passer: Holder | None = None
        self._passing: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._events.listen(lambda *_: self.refresh(), "computer.leaseChanged", "approvals.changed")
        self._floor.on_take.append(self._taken)
        self._floor.on_stop.append(lambda agent: self._forget_passer())
        self._blink.on_crash.append(self._crashed)

    def tell(self, call: Call, title: str, body: str) -> None:
        """Make sure that the person learns of a lease or a question: from the HUD, or else from a notification."""

        async def on_the_hud() -> None:
            try:
                await self._cues.on(None, self._show, call)
            except LatticesError:
                self._person.tell(call, title, body)

        self._blink.in_background(on_the_hud()) if self._cues.wanted else self._person.tell(call, title, body)

    def refresh(self, *, anew: bool = False) -> None:
        if anew:
            self._shown = Watch()
        if self._watch() != self._shown:
            self._cues.give(None, self._show)

    async def _show(self, screen: Screen) -> None:
        holder = self._watch().holder
        # No key is taken from the person's apps unless they have let an agent have their pointer and keyboard.
        if holder and (holder.attention or self._blink.services.get(Settings).get(ATTENTION) == "allow"):
            await self._hotkeys.hold_stop(Call.by_nobody())
        watch = self._watch()
        if watch != self._shown and (watch != Watch() or screen.running):
            await screen.run(show, watch)
        self._shown = watch

    def _watch(self) -> Watch:
        lease = self._floor.holder
        if lease and lease.implicit and lease.peer.agent and lease.peer.agent not in self._floor.stopped:
            self._passer = _holder(lease, self._passer)
        holder = _holder(lease) if lease and not lease.implicit and not lease.ending else self._passer
        asked = [each for each in self._approvals.pending() if each.kind == "attention"]
        first = _question(asked[0]) if asked else None
        return Watch(holder, first, len(asked), self._hotkeys.held_for(STOP) if holder else None)

    def _taken(self, lease: Lease) -> None:
        if not (lease.peer.agent and self._cues.wanted):
            return
        if self._passing:
            self._passing.cancel()
        if lease.implicit:
            lease.on_end.append(self._linger)
            self.refresh()
        else:
            self._passer = None

    def _linger(self) -> None:
        self._passing = asyncio.get_running_loop().call_later(_LINGERS, self._forget_passer)

    def _forget_passer(self) -> None:
        self._passer = None
        self.refresh()

    def _crashed(self, screen: Screen) -> None:
        if not screen.seat.name:
            self.refresh(anew=True)


def _question(asked: PendingApproval) -> Question:
    """Its summary reads "wish (agent: task)"."""
    agent, (wish, _, task) = short_name(asked.agent), readable(asked.summary).partition(" (")
    return Question(asked.id, agent, wish, task.removesuffix(")").removeprefix(f"{agent}: "))


def _holder(lease: Lease, earlier: Holder | None = None) -> Holder:
    agent = short_name(lease.agent)
    caption = lease.caption or (earlier.caption if earlier and earlier.agent == agent else "")
    return Holder(agent, lease.task, caption, lease.mode == "attention")


@on_start
async def _restore(services: Services, screen: Screen) -> None:
    if not screen.seat.name:
        services.get(Supervision).refresh(anew=True)
