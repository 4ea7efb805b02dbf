"""Starting an agent on a task, and waiting for it."""

import asyncio
import contextlib
import itertools
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from lattices.core.agents.commands import prompting
from lattices.core.agents.harnesses import Harness
from lattices.core.agents.liberties import Liberty, limiting
from lattices.core.agents.models import AgentInfo, State
from lattices.core.agents.sessions import Session
from lattices.core.api import Call, Derived, LatticesError, Model, PathText, verb
from lattices.core.api.router import Router
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.domains.agents.answering import OneAgent
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.joining import Seconds
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.visiting import as_prompt
from lattices.core.domains.crew.orders import Order, Orders, desktop_name
from lattices.core.domains.crew.posts import Post
from lattices.core.domains.crew.resuming import Homecoming
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.projects.project import Project
from lattices.core.domains.sessions.session import BranchSession
from lattices.core.domains.terminals.tmux import Tmux
from lattices.core.domains.worktrees.git import branch_at
from lattices.core.domains.worktrees.workshop import Branch
from lattices.core.host import programs
from lattices.core.host.settings import Setting, Settings

HARNESS = Setting[str](
    "agents.harness",
    Literal["auto", "claude", "codex"],
    "auto",
    "What agents.start runs. auto is whichever is installed.",
)
#: Under a third of what the kernel allows one argument, since a character can take four bytes.
Prompt = Annotated[str, msgspec.Meta(max_length=30_000)]
Label = Annotated[str, msgspec.Meta(max_length=100, pattern=r"^[^\x00-\x1f\x7f]+\Z")]
MOST_STARTED = 32
_TO_BEGIN, _BETWEEN_LOOKS, _REMOTELY, _TO_MIRROR = 60, 2, 3600, 5


class AgentStarted(Model):
    """`label` names it to other verbs. `agent` is null until it has reported, and `note` then says why.

    `path` is its folder, and `desktop` the hidden desktop that opens when it first needs one.
    """

    label: str
    harness: str
    path: str
    session: str
    pane: str
    desktop: str
    branch: str | None
    port: int | None
    agent: AgentInfo | None = None
    note: str | None = None

    def __str__(self) -> str:
        port = f", with PORT={self.port}" if self.port else ""
        return "\n".join(filter(None, [f"Started {self.harness} as {self.label} in {self.path}{port}.", self.note]))


@dataclass
class Foreman(Derived):
    call: Call
    board: Switchboard
    orders: Orders
    homecoming: Homecoming
    desks: Desks
    settings: Settings
    harnesses: Harnesses

    async def liberty(self, project: Path) -> Liberty:
        """The most that the caller can pass on. An agent of which nothing is known passes on nothing."""
        if not self.call.agent:
            return "free"
        starter = self.harnesses.behind(self.call.peer.pid)
        return await starter.liberty(project) if starter else "asks"

    async def session(self, folder: Path, worktree: str | None) -> BranchSession:
        """Always on the person's tmux server, so that an agent does not end with the one that started it."""
        tmux = Tmux(await self.desks.shell_environment(self.call, None), None)
        workshop, log = self.homecoming.workshop, self.homecoming.log
        await workshop.trust.admit(self.call, await asyncio.to_thread(Project.read, folder), for_agent=True)
        self._labels_with_room()
        return await BranchSession.provide(self.call, workshop, log, str(folder), tmux, worktree)

    def post(self, session: BranchSession, source: Path, harness: Harness | None, label: str | None) -> Post:
        folder, lease, taken = session.project.folder, secrets.token_hex(8), self._labels_with_room()
        branch, harness = branch_at(folder), harness or self._usual_harness(session.tmux.env)
        wanted = label or (session.worktree and branch) or folder.name or harness
        numbered = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
        label = next(each for each in numbered if each not in taken)
        about = {"project": str(folder), "session": session.name, "desktop": desktop_name(label, lease)}
        about |= {"agent": f"{harness}:{label}:{lease[:4]}"} | ({"branch": branch} if branch else {})
        about |= {"port": str(session.worktree.port), "source": str(source)} if session.worktree else {}
        here, key = str(folder), _pane_for(harness, session.project)
        return Post(
            id=lease,
            harness=harness,
            label=label,
            folder=here,
            session=session.name,
            project=here,
            key=key,
            about=about,
        )

    async def launch(self, session: BranchSession, order: Order) -> None:
        try:
            async with session.log.turn(session.name):
                await self.homecoming.to_project(session, order)
        except BaseException:
            self.orders.withdraw(order)
            raise
        await session.record(f"Started {order.post.label} in", True)

    async def under_way(self, order: Order, tmux: Tmux) -> str | None:
        """Wait until it has taken its prompt. Returns what holds it up, if something does."""
        pane = order.pane
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_TO_BEGIN):
                if isinstance(pid := await asyncio.shield(order.claimed), LatticesError):
                    if not order.post.key:
                        await tmux.attempt(("kill-pane", "-t", pane))
                    raise pid
                if await self._begun(order, pid, tmux, pane):
                    return None
        return f"It has not begun: something waits in its terminal. Go there with: tmux attach -t '{pane}'"

    async def _begun(self, order: Order, pid: int, tmux: Tmux, pane: str) -> bool:
        if order.post.harness == "codex" and not order.words:
            return True  # it reports nothing before its first prompt
        begun = asyncio.create_task(self.orders.until(lambda: self.orders.has_begun(order.post)))
        ended = asyncio.create_task(programs.ended(pid, None))
        try:
            while not (await asyncio.wait([begun, ended], timeout=_BETWEEN_LOOKS, return_when="FIRST_COMPLETED"))[0]:
                if await self.orders.asks_in_terminal(order.post):
                    return False
            if not begun.done():
                said = (await tmux.attempt(("capture-pane", "-p", "-J", "-t", pane))).output.strip()[-1000:]
                message = f"{order.post.harness} ended before it began.\n{said}"
                raise LatticesError("agent_ended", message, f"Its folder is kept, and its shell is in pane {pane}.")
            return True
        finally:
            begun.cancel()
            ended.cancel()

    def _labels_with_room(self) -> set[str | None]:
        started = self.orders.started()
        if len(started) >= MOST_STARTED:
            message = f"{MOST_STARTED} started agents are running, which is the limit."
            raise LatticesError("too_many_agents", message, "End one, or remove its worktree.")
        return {*(each.label for each in started), *(each.label for each in self.board.plane.sessions.values())}

    def _usual_harness(self, env: programs.Environment) -> Harness:
        chosen = self.settings.get(HARNESS)
        only_codex = programs.which("codex", env) and not programs.which("claude", env)
        return "codex" if chosen == "codex" or (chosen == "auto" and only_codex) else "claude"


def _pane_for(harness: Harness, project: Project) -> str:
    """The pane that it takes in a new session: one that would run a second of its kind, or an undeclared shell."""
    commands = (harness, f"lattices {harness}") if project.file.panes else (None,)
    return next((key for key, each in project.panes.items() if each.cmd in commands), "")


@verb("agents.start", changes=True, positional=("prompt",))
async def start(
    call: Call,
    foreman: Foreman,
    router: Router,
    hidden: HiddenDesktops,
    prompt: Prompt | None = None,
    project: PathText = ".",
    worktree: Branch | None = None,
    harness: Harness | None = None,
    label: Label | None = None,
    host: str | None = None,
) -> AgentStarted:
    """Start a coding agent on a task, in tmux, with a hidden desktop of its own.

    It returns once the agent has begun. Then use agents.wait.

    prompt: Its task.
    project: The project's folder.
    worktree: A branch. Work in its git worktree, made if need be.
    harness: By default, the setting agents.harness.
    label: Its name; the branch or folder by default.
    host: Another machine, where `project` is.

    $ lattices agents start "Fix the login form" --worktree fix/login
    $ lattices agents start "Update the docs" --project ~/src/shop --harness codex
    """
    prompt = as_prompt(prompt) if prompt else None
    if host is not None:
        given = {"prompt": prompt, "project": project, "worktree": worktree, "harness": harness, "label": label}
        return await _elsewhere(foreman, router, host, given)
    if (source := call.path(project)) == Path("/"):  # where a caller with no folder of its own stands
        raise LatticesError("invalid_params", "It is unclear which project is meant.", "Give its folder as `project`.")
    liberty = await foreman.liberty(source)
    async with hidden.one_coming():
        session = await foreman.session(source, worktree)
        post = foreman.post(session, source, harness, label)
        post.words = limiting(post.harness, liberty)
        order = foreman.orders.place(post, prompting(prompt, call.agent) if prompt else [])
        await foreman.launch(session, order)
        note = await foreman.under_way(order, session.tmux) or order.note
    joined, port = foreman.orders.session_of(post), session.worktree.port if session.worktree else None
    where = (post.folder, post.session, order.pane, post.about["desktop"], post.about.get("branch"), port)
    info = foreman.board.plane.describe(joined) if joined else None
    return AgentStarted(post.label or "", post.harness, *where, info, note)


async def _elsewhere(foreman: Foreman, router: Router, host: str, params: dict[str, Any]) -> AgentStarted:
    if host != "local" and not params["project"].startswith(("/", "~")):
        raise LatticesError("invalid_params", f"It is unclear which folder on {host[:100]} is meant.", "Give its path.")
    asking = {"method": "agents.start", "params": params, "hosts": [host], "timeout": _REMOTELY}
    (answer,) = (await router.run("hosts.call", asking, foreman.call)).results
    if answer.error:
        raise LatticesError(answer.error.code, answer.error.message, answer.error.hint)
    started: AgentStarted = answer.result
    if host != "local":
        started.label += f"@{host}"
        with contextlib.suppress(TimeoutError):  # so that the label can be used at once
            async with asyncio.timeout(_TO_MIRROR if started.agent else 0):
                await foreman.orders.until(lambda: started.label in {each.label for each in foreman.board.agents()})
    return started


@verb("agents.wait", positional=("agent", "state"), listing="rare")
async def wait(
    board: Switchboard, orders: Orders, agent: str, state: list[State] | State | None = None, timeout: Seconds = 600
) -> OneAgent:
    """Wait until an agent is in a state, and get its last message.

    How a turn ended counts until the next one begins. It fails with `timeout`, or with `agent_ended`.

    agent: Its id or label.
    state: One or several. By default, any but running.
    timeout: In seconds.

    $ lattices agents wait fix/login success --timeout 3600
    """
    wanted = {state} if isinstance(state, str) else set(state or ())

    def reached(session: Session) -> bool:
        states = {session.state} if session.requests else {session.state, session.reported}
        return bool(states & wanted) if wanted else session.state != "running"

    try:
        async with asyncio.timeout(timeout):
            session = await _joined(board, orders, agent)
            await orders.until(lambda: reached(session) or session.identity not in board.plane.sessions)
    except TimeoutError:
        message = f"{agent[:100]} has not got there within {timeout:g} seconds."
        raise LatticesError("timeout", message, "agents.get shows its state.") from None
    if not reached(session):
        raise LatticesError("agent_ended", f"{session.label} has ended.", "agents.list shows those that run.")
    return OneAgent(board.plane.describe(session))


async def _joined(board: Switchboard, orders: Orders, name: str) -> Session:
    """An agent that has been started is waited for even before it reports."""
    await orders.until(lambda: all(each.label != name or orders.has_begun(each) for each in orders.started()))
    return board.find(name)
