"""Keeping agents out of the person's tmux where no lease stands in their way: on a hidden desktop."""

from lattices.core.api import LatticesError
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.terminals.process_table import lineage
from lattices.core.domains.terminals.tmux import Tmux


def persons_tmux(desk: Desk) -> LatticesError:
    """What runs in its shells counts as the person, and so could answer requests."""
    hint = f"Give sessions.launch and this verb `desktop: {desk.seat.name}`, which has a tmux of its own."
    return LatticesError("person_only", "Only the person may type into their tmux from a hidden desktop.", hint)


async def keep_from_persons_tmux(desk: Desk, terminal: Window) -> None:
    if desk.call.agent and desk.seat.name:
        tmux = Tmux(await desk.desks.shell_environment(desk.call, None), None)
        clients = (await tmux.inventory_if_installed()).clients
        if any(each.pid == terminal.pid for client in clients for each in lineage(client.pid)):
            raise persons_tmux(desk)
