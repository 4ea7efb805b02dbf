"""Having a pane's own shell launch an agent, so that it gets the environment that the person's would."""

import asyncio
import contextlib
import os
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from lattices.core.agents.commands import resuming
from lattices.core.agents.models import Identity, Name
from lattices.core.agents.sessions import Session
from lattices.core.api import Call, LatticesError, Model, Service, verb
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal
from lattices.core.domains.crew.posts import Post, Roster, server_of
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.tmux import Tmux, typing, unformatted
from lattices.core.host import programs
from lattices.core.host.background import Background
from lattices.core.link import home
from lattices.core.link.errors import missing_harness

_OPEN_SECONDS = 600
_SCREEN = "1920x1080"
_KEYRING = "org.freedesktop.secrets"
_NO_SCREEN = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
#: Seconds between looks at a resumed agent, which says nothing when it is ready.
_PAUSES = (*[0.1] * 50, *[1] * 120)


class Claimed(Model):
    label: str | None
    folder: str
    words: list[str]
    variables: dict[str, str]
    about: dict[str, str]
    desktop: dict[str, str]


@dataclass
class Order:
    post: Post
    #: What follows the post's own words: a prompt, or the conversation to resume.
    words: list[str]
    pane: str = ""
    note: str | None = None
    taken: bool = False
    #: The launched process, or why there is none.
    claimed: asyncio.Future[int | LatticesError] = field(default_factory=asyncio.Future)

    @property
    def command(self) -> str:
        """The space keeps it out of most shells' history."""
        launching = [programs.lattices(), self.post.harness, f"--order={self.post.id}"]
        return " " + shlex.join(["env", f"LATTICES_HOME={home.path()}", *launching])

    async def in_new_window(self, tmux: Tmux, *, select: bool) -> None:
        post = self.post
        where = ("-t", f"={post.session}:", "-n", unformatted(post.label or post.harness))
        opening = ("new-window", *["-d"] * (not select), *where, "-c", unformatted(post.folder))
        self.pane = (await tmux.run((*opening, "-P", "-F", "#{pane_id}"))).strip()
        await tmux.run(*typing(self.pane, self.command))


class Orders(Service):
    def __init__(self, board: Switchboard, harnesses: Harnesses, roster: Roster, hidden: HiddenDesktops) -> None:
        self.open: dict[str, Order] = {}
        self._board = board
        self._harnesses = harnesses
        self._roster = roster
        self._hidden = hidden
        self._greeting = Background()

    def busy(self) -> bool:
        return bool(self.open)

    def place(self, post: Post, words: list[str]) -> Order:
        order = self.open[post.id] = Order(post, words)
        expiry = asyncio.get_running_loop().call_later(_OPEN_SECONDS, self.withdraw, order)
        order.claimed.add_done_callback(lambda _: expiry.cancel())
        return order

    def place_again(self, post: Post) -> Order:
        """A conversation in which nothing was said has no file, and cannot be resumed."""
        if post.conversation and post.transcript and os.path.exists(post.transcript):
            return self.place(post, resuming(post.harness, post.conversation))
        return self.place(msgspec.structs.replace(post, conversation=None, transcript=None, message=None), [])

    def withdraw(self, order: Order) -> None:
        if self.open.get(order.post.id) is order:
            del self.open[order.post.id]

    def started(self) -> list[Post]:
        """The agents that are on their way, and those that run with a desktop of their own."""
        running = {each.id: each for each in self._roster.live.values() if each.about}
        return list((running | {each.post.id: each.post for each in self.open.values()}).values())

    async def asks_in_terminal(self, post: Post) -> bool:
        """Whether a question of the harness's own is open, such as whether to trust the folder."""
        launcher = self._harnesses.launcher(post.id)
        try:
            if launcher and launcher.terminal:
                await launcher.terminal.input_line()
        except LatticesError as error:
            return error.code == "approval_pending"
        return False

    def session_of(self, post: Post) -> Session | None:
        launcher = self._harnesses.launcher(post.id)
        return launcher.lease.session if launcher else None

    def has_begun(self, post: Post) -> bool:
        """A harness says that it is idle just before it takes its first prompt."""
        return bool(self.session_of(post)) and post.id not in self._roster.due

    async def until(self, holds: Callable[[], object]) -> None:
        """Wait for something that is true of the agents."""
        changed = asyncio.Event()
        self._board.watchers.append(watcher := lambda change: changed.set())
        try:
            while not holds():
                await changed.wait()
                changed.clear()
        finally:
            self._board.watchers.remove(watcher)

    async def hand_out(self, order: Order, process: Process) -> Claimed:
        post = order.post
        post.server = server_of(process.variable("TMUX"))
        desktop = await self._reserve_desktop(order, process) if post.about else {}
        await self._roster.seat(post)
        if order.words and not post.conversation:
            self._roster.due.add(post.id)
        if post.conversation:
            self._greeting.start(self._welcome_back(msgspec.structs.replace(post), process))
        return Claimed(post.label, post.folder, [*post.words, *order.words], post.variables, post.about, desktop)

    async def _reserve_desktop(self, order: Order, process: Process) -> dict[str, str]:
        """Its pane's variables stay, since they are how its terminal is found."""
        name, owner = order.post.about["desktop"], order.post.about["agent"]
        await self._hidden.shut(name)
        try:
            env = (await self._hidden.open(name, _SCREEN, owner, process.pid, reserved=True)).env
        except LatticesError as error:
            order.note = f"It has no desktop, and can open no apps. {error}"
            return _NO_SCREEN | {"LATTICES_AGENT": owner}
        usual = f"unix:path={process.variable('XDG_RUNTIME_DIR')}/bus"
        _lend_keyring(Path(env["XDG_RUNTIME_DIR"]), process.variable("DBUS_SESSION_BUS_ADDRESS") or usual)
        return {name: value for name, value in env.items() if name not in ("TMUX", "TMUX_TMPDIR")}

    async def _welcome_back(self, post: Post, launched: Process) -> None:
        """List a resumed agent with its last word. Codex would not speak before its next prompt."""
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            launcher = self._harnesses.launcher(post.id)
            if not Process.read(launched.pid):
                return
            if launcher and launcher.terminal and not launcher.lease.session and post.harness == "codex":
                await self._speak_for_codex(post, launched, launcher.terminal)
            if session := self.session_of(post):
                if session.reported == "waiting_for_reply" and (
                    agent := self._harnesses.sessions.get(session.identity)
                ):
                    agent.report("waiting_for_reply", post.message)
                if session.pane:
                    return

    async def _speak_for_codex(self, post: Post, launched: Process, terminal: AgentTerminal) -> None:
        with contextlib.suppress(LatticesError):
            if (await terminal.input_line()).has_input_line and not self.session_of(post):
                agent = self._harnesses.join(Identity("codex", post.conversation or ""), {"cwd": post.folder})
                # Its hooks are run by the binary that npm's script starts.
                itself = next((each for each in launched.children() if each.name == "codex"), launched)
                self._harnesses.place(agent, itself, terminal.call)
                agent.lease, agent.transcript = post.id, post.transcript
                self._harnesses.bind(agent)


def _lend_keyring(runtime: Path, persons_bus: str) -> None:
    """A session bus looks here first, and so does not start a second keyring, which would be locked."""
    command = shlex.join([sys.executable, "-m", "lattices.core.desktop.hidden.keyring", persons_bus])
    (services := runtime / "dbus-1/services").mkdir(parents=True, exist_ok=True)
    (services / f"{_KEYRING}.service").write_text(f"[D-BUS Service]\nName={_KEYRING}\nExec={command}\n")


def desktop_name(label: str, id: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', label)[:30].strip('-') or 'agent'}-{id[:4]}"


@verb("agents.claim", changes=True, listing="internal")
async def claim(call: Call, orders: Orders, order: Name, installed: bool) -> Claimed:
    """Collect an order, once. The caller then becomes the agent."""
    process = Process.read(call.peer.pid or 0)
    if not (process and (found := orders.open.get(order))) or found.taken:
        raise LatticesError("order_not_found", "That agent is not waiting to start.", "Use agents.start or resume.")
    found.taken = True
    try:
        if not installed:
            raise missing_harness(found.post.harness)
        claimed = await orders.hand_out(found, process)
    except LatticesError as error:
        found.claimed.set_result(error)
        raise
    finally:
        orders.withdraw(found)
    found.claimed.set_result(process.pid)
    return claimed
