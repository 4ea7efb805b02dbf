"""Keeping agents out of other agents' terminals, and out of those in which the person answers them."""

from lattices.core.api import Call, Model, Service, verb
from lattices.core.api.services import Services
from lattices.core.desktop.scene import Window
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.terminal import AgentTerminal
from lattices.core.domains.computer.privacy import bar
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.terminals.process_table import Process, lineage
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Pane


class GuardedTerminals(Service):
    def __init__(self, harnesses: Harnesses) -> None:
        #: Where `lattices agents` runs, whose keys answer requests.
        self.views: list[AgentTerminal] = []
        self._harnesses = harnesses

    def kept_from(self, call: Call) -> list[tuple[AgentTerminal, str]]:
        """Each terminal, and what it is. An agent may use its own, except while its own prompt could be open there."""
        if not call.agent:
            return []
        terminals = list(self._harnesses.terminals())
        own = {each.pid for each in lineage(call.peer.pid)} if terminals else set()
        kept = [(each, "where the person answers agents") for each in self.views]
        for terminal, state in terminals:
            if terminal.pid not in own:
                kept.append((terminal, "another agent's terminal"))
            elif state == "waiting_for_approval":
                kept.append((terminal, "where the person is being asked for approval"))
        return kept

    def dismiss(self, panes: list[Pane]) -> None:
        """Say that these panes are about to be closed, so that their agents are not resumed after a reboot."""
        self._harnesses.dismiss({each.pid for each in panes})

    def admit(self, call: Call, panes: list[Pane], to_do: str) -> None:
        """Raise unless the caller may end or type into all of these panes."""
        for terminal, what in self.kept_from(call):
            hosts = {each.pid for each in lineage(terminal.pid)}
            if pane := next((each for each in panes if each.pid in hosts), None):
                call.require_person(f"{to_do}: pane {pane.id} is {what}")


@verb("agents.view", who="person", listing="internal")
async def view(call: Call, guarded: GuardedTerminals, desks: Desks) -> Model:
    """Say that this connection's terminal answers requests."""
    if terminal := AgentTerminal.of(Process.read(call.peer.pid or 0), call, desks):
        guarded.views.append(terminal)
        call.peer.on_close.append(lambda: guarded.views.remove(terminal))
    return Model()


@bar
async def _shows_a_guarded_terminal(services: Services, desk: Desk, window: Window) -> str | None:
    surveys: dict[str, Survey] = {}
    for terminal, what in services.get(GuardedTerminals).kept_from(desk.call):
        if (chosen_desktop(terminal.call, None) or "") != desk.seat.name:
            continue
        server = terminal.server.rpartition(",")[0] if terminal.pane else ""
        survey = surveys[server] = surveys.get(server) or await terminal.survey()
        if any(each.wid == window.wid for each in _windows_showing(terminal, survey)):
            return what
    return None


def _windows_showing(terminal: AgentTerminal, survey: Survey) -> list[Window]:
    """Every window that may show a terminal. When an emulator does not say which of its own does, all of them."""
    pane = survey.pane_of(terminal.pid)
    shown_by = (
        [each.pid for each in survey.inventory.clients if each.session == pane.session] if pane else [terminal.pid]
    )
    windows = []
    for pid in shown_by:
        hosts = {each.pid for each in survey.processes.lineage(pid)}
        known = survey.window_of(pid)
        windows += [known] if known else [each for each in survey.scene.windows if each.pid in hosts]
    return windows
