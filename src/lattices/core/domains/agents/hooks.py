"""What `lattices-hook` and the launchers call."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from lattices.core.agents.harnesses import Harness, HookEvent
from lattices.core.agents.models import Identity, Name, State
from lattices.core.agents.plane import Lease
from lattices.core.agents.sessions import Subscription
from lattices.core.api import Call, LatticesError, Model, Peer, Service, verb
from lattices.core.domains.agents.harnessed import Harnessed
from lattices.core.domains.agents.switchboard import AgentsChanged, Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal, harness_behind
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.terminals.process_table import Process, lineage
from lattices.core.host.watches import Watches
from lattices.core.link import missed

#: A larger tool call is left to the harness's own prompt, since a card is never cut short.
LARGEST_REQUEST = 2 << 20
_LONGEST_ID = 200


class Binding(Model):
    """What a launcher remembers of its session, and brings to a daemon that has restarted."""

    session_id: Name
    state: State
    pid: int | None = None
    transcript: str | None = None
    unread: State | None = None
    message: str | None = None


class Launch(Model):
    """What it takes to launch an agent again, and what is known of one that `agents.start` started."""

    words: list[str] = []
    variables: dict[str, str] = {}
    about: dict[Name, str] = {}


class HookOutput(Model):
    output: dict[str, Any] | None


@dataclass
class Launcher:
    peer: Peer
    backend: str
    lease: Lease
    pid: int | None = None
    stop: Subscription | None = None
    terminal: AgentTerminal | None = None
    #: How the agent was launched.
    launch: Launch | None = None
    #: Its session is being ended on purpose.
    dismissed: bool = False


class Harnesses(Service):
    def __init__(self, board: Switchboard, desks: Desks, watches: Watches) -> None:
        self.sessions: dict[Identity, Harnessed] = {}
        #: Knows the desktop, when the daemon was started from somewhere without one.
        self.latest_call: Call | None = None
        self._launchers: dict[str, Launcher] = {}
        #: Called when a launcher's connection has ended.
        self.on_release: list[Callable[[Launcher], None]] = []
        self._board = board
        self._desks = desks
        self._watches = watches
        board.watchers.append(self._follow)

    def backend_of(self, harness: Harness, lease: str | None) -> str:
        launched = self._launchers[lease].backend if lease in self._launchers else ""
        return launched if launched.startswith(harness) else harness

    def launcher(self, lease: str | None) -> Launcher | None:
        return self._launchers.get(lease or "")

    def behind(self, pid: int | None) -> Harnessed | None:
        """The nearest harness among a process's ancestors."""
        running = {each.process.pid: each for each in self.sessions.values() if each.process}
        return next((running[each.pid] for each in lineage(pid) if each.pid in running), None)

    def dismiss(self, shells: set[int]) -> None:
        for each in self._launchers.values():
            each.dismissed |= bool(each.terminal and shells & {up.pid for up in lineage(each.terminal.pid)})

    def terminals(self) -> list[tuple[AgentTerminal, State | None]]:
        """Each harness's terminal, and its state. Codex has none of the latter before its first prompt."""
        launched = [(each.terminal, None) for each in self._launchers.values() if each.terminal]
        return [*((each.terminal, each.state) for each in self.sessions.values() if each.terminal), *launched]

    def join(self, identity: Identity, metadata: dict[str, str]) -> Harnessed:
        if identity in self.sessions and not self.sessions[identity].state:
            self.sessions.pop(identity).held.close()
        with self._board.changing() as now:
            self._board.plane.join(identity, now, metadata)
        if identity not in self.sessions:
            self.sessions[identity] = Harnessed(identity, self._board, self._watches)
        return self.sessions[identity]

    def place(self, agent: Harnessed, process: Process | None, call: Call) -> None:
        """Tie a session to its process and terminal. It ends with the process, launcher or not."""
        self.latest_call = call
        if not process:
            return
        try:
            ending = os.pidfd_open(process.pid)
        except ProcessLookupError:
            return
        agent.run_in(process, AgentTerminal.of(process, call, self._desks))
        # A terminal shows one session, so keys meant for an earlier one would reach this one.
        for other in list(self.sessions.values()) if agent.terminal else ():
            if other is not agent and other.process and other.process.pid == process.pid:
                self.end(other.identity)
        self._board.plane.sessions[agent.identity].terminal = process.pid if agent.terminal else None
        loop = asyncio.get_running_loop()
        loop.add_reader(ending, self.end, agent.identity)
        agent.held.callback(os.close, ending)
        agent.held.callback(loop.remove_reader, ending)

    def end(self, identity: Identity) -> None:
        with self._board.changing():
            self._board.plane.end(identity)
        if agent := self.sessions.pop(identity, None):
            agent.held.close()

    def hold(self, peer: Peer, lease: str, backend: str, metadata: dict[str, str]) -> Launcher:
        if lease not in self._launchers or self._launchers[lease].peer is not peer:
            launcher = self._launchers[lease] = Launcher(peer, backend, Lease(lease, metadata))
            self._board.plane.lease(launcher.lease)
            peer.on_close.append(lambda: self._release(launcher))
            for agent in [each for each in self.sessions.values() if each.lease == lease and each.state]:
                self.bind(agent)
        return self._launchers[lease]

    def bind(self, agent: Harnessed) -> None:
        """Put a session under the lease that it names. An agent that it starts inherits the name, but not the lease."""
        launcher = self._launchers.get(agent.lease or "")
        pid = agent.process.pid if agent.process else None
        if launcher and not (launcher.pid and pid and pid != launcher.pid):
            launcher.pid = launcher.pid or pid
            with self._board.changing() as now:
                self._board.plane.bind(launcher.lease, agent.identity, now)

    def _release(self, launcher: Launcher) -> None:
        if self._launchers.get(launcher.lease.id) is launcher:
            del self._launchers[launcher.lease.id]
        if launcher.stop:
            self._board.unsubscribe(launcher.stop)
        with self._board.changing():
            self._board.plane.release(launcher.lease)
        for released in self.on_release:
            released(launcher)

    def _follow(self, change: AgentsChanged) -> None:
        if change.ended:
            for identity in [each for each, agent in self.sessions.items() if not agent.state]:
                self.sessions.pop(identity).held.close()
        for info in change.changed:
            agent = self.sessions.get(Identity(info.backend, info.session_id))
            launcher = self._launchers.get(agent.lease or "") if agent else None
            if agent and launcher and launcher.lease.session and launcher.lease.session.identity == agent.identity:
                bound = Binding(info.session_id, info.state, launcher.pid, agent.transcript, info.unread, info.message)
                launcher.peer.notify("agents.bound", bound)


def _missed_by(session: str) -> HookEvent | None:
    try:
        return msgspec.json.decode(missed.take(session) or b"null", type=HookEvent | None)
    except (msgspec.DecodeError, OSError):
        return None


def _require_surface(call: Call, surface: str) -> None:
    """These verbs speak for any session, so an agent does not get to them through `lattices call` or a binding."""
    if call.peer.surface != surface:
        call.require_person(f"call {call.method}")


@verb("agents.hook", changes=True, listing="internal")
async def hook(
    call: Call, harnesses: Harnesses, harness: Harness, event: dict[str, Any], lease: Name | None = None
) -> HookOutput:
    """Take one event of a harness. A permission request waits here, after a word of progress that says so."""
    _require_surface(call, "hook")
    try:
        heard = msgspec.convert(event, HookEvent)
    except msgspec.ValidationError as error:
        raise LatticesError("invalid_params", f"The event cannot be read: {error}.", "Send a hook's input.") from None
    if not 0 < len(heard.session_id) <= _LONGEST_ID:
        raise LatticesError("invalid_params", "The event names no session.", "Send a hook's input.")
    identity = Identity(harnesses.backend_of(harness, lease), heard.session_id)
    if heard.hook_event_name == "SessionEnd":
        harnesses.end(identity)
    if not heard.state:
        return HookOutput(None)
    agent = harnesses.join(identity, heard.metadata)
    if not agent.process:
        harnesses.place(agent, harness_behind(call.peer.pid, harness), call)
    if lease and (agent.lease != lease or heard.hook_event_name == "SessionStart"):
        agent.lease = lease
        harnesses.bind(agent)
    agent.hear(heard)
    if heard.hook_event_name != "PermissionRequest" or len(msgspec.json.encode(heard.tool_input)) > LARGEST_REQUEST:
        return HookOutput(None)
    call.progress("Waiting for the person")
    return HookOutput(await agent.ask(heard))


@verb("agents.lease", changes=True, listing="internal")
async def lease(
    call: Call,
    board: Switchboard,
    harnesses: Harnesses,
    desks: Desks,
    lease: Name,
    backend: Name,
    label: Name | None = None,
    binding: Binding | None = None,
    pid: int | None = None,
    stoppable: bool = False,
    launch: Launch | None = None,
) -> HookOutput:
    """Hold a session for as long as this connection lasts, and report for it.

    `pid` is the launched process. The connection is told `agents.bound` with each new binding and, if it is
    stoppable, `agents.stopped`.
    """
    _require_surface(call, "launcher")
    metadata = (launch.about if launch else {}) | ({"label": label} if label else {})
    launcher = harnesses.hold(call.peer, lease, backend, metadata)
    launcher.launch = launch
    if pid and not launcher.terminal:
        launcher.terminal = AgentTerminal.of(Process.read(pid), call, desks)
    if binding:
        identity = Identity(backend, binding.session_id)
        # After a restart, a hook that got here first knows better than the launcher's memory.
        news = stoppable or identity not in harnesses.sessions
        agent = harnesses.join(identity, {"cwd": call.peer.cwd} if call.peer.cwd and news else {})
        if binding.pid and not agent.process:
            harnesses.place(agent, Process.read(binding.pid), call)
        agent.lease, agent.transcript = lease, agent.transcript or binding.transcript
        harnesses.bind(agent)
        if news:
            for state in filter(None, (binding.unread, binding.state)):
                agent.report(state, binding.message)
            agent.has_old_result = bool(binding.unread)
        if (ended := _missed_by(binding.session_id)) and ended.state and news:
            agent.report(ended.state, ended.last_assistant_message)
        if stoppable and not launcher.stop:
            launcher.stop = Subscription(identity, ("stop",), one_shot=True)
            board.subscribe(launcher.stop, lambda answer: call.peer.notify("agents.stopped", {}))
    return HookOutput(None)
