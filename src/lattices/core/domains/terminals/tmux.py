"""Talking to tmux. Any number of commands go in one invocation, and every argument stays text."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import msgspec

from lattices.core.api import Call, Derived, LatticesError, suggest
from lattices.core.api.spelling import did_you_mean
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.host import programs
from lattices.core.host.programs import Finished

Command = Sequence[str]
R = TypeVar("R", bound=msgspec.Struct)

_NO_SERVER = re.compile(r"no server running|error connecting to|server exited|no current target|no sessions")
_NO_SOCKET = re.compile(r"error connecting to (/[^\ufffd\\]*) \(No such file or directory\)")
_PLAIN = re.compile(rb"[^\w ,./:=@+-]")
# Titles and paths can hold any fixed separator, and newer versions of tmux escape control characters.
_FIELD, _RECORD, _TEXT = (f"<{secrets.token_hex(6)}>" for _ in range(3))
_END_TEXT = ("display-message", "-p", _TEXT)
#: By program and TMUX_TMPDIR, the socket that tmux said was missing. While it still is, tmux need not be asked.
_vacant: dict[tuple[str, str | None], str] = {}


class Pane(msgspec.Struct):
    """A row of `list-panes`. Each field's `name` is the tmux format variable that fills it."""

    id: str = msgspec.field(name="pane_id")
    pid: int = msgspec.field(name="pane_pid")
    tty: str = msgspec.field(name="pane_tty")
    title: str = msgspec.field(name="pane_title")
    command: str = msgspec.field(name="pane_current_command")
    cwd: str = msgspec.field(name="pane_current_path")
    active: bool = msgspec.field(name="pane_active")
    window: str = msgspec.field(name="window_id")
    window_active: bool = msgspec.field(name="window_active")
    session: str = msgspec.field(name="session_name")
    session_id: str = msgspec.field(name="session_id")
    clients: int = msgspec.field(name="session_attached")
    socket: str = msgspec.field(name="socket_path")
    #: Set on a project's session, and on each pane that the project declares.
    project: str = msgspec.field(name="@lattices_path")
    key: str = msgspec.field(name="@lattices_pane")
    #: Its shell has ended, and remain-on-exit keeps it on show.
    dead: bool = msgspec.field(name="pane_dead")

    def __post_init__(self) -> None:
        if self.dead:  # tmux goes on naming them, though they may be somebody else's by now
            self.pid, self.tty = 0, ""


class Client(msgspec.Struct):
    pid: int = msgspec.field(name="client_pid")
    tty: str = msgspec.field(name="client_tty")
    session: str = msgspec.field(name="client_session")


def _format(row: type[msgspec.Struct]) -> str:
    return _FIELD.join([row.__name__, *(f"#{{{name}}}" for name in row.__struct_encode_fields__)]) + _RECORD


LIST_PANES = ("list-panes", "-a", "-F", _format(Pane))
LIST_CLIENTS = ("list-clients", "-F", _format(Client))


def _rows(output: str, row: type[R]) -> list[R]:
    records = (each.lstrip("\n").split(_FIELD) for each in output.split(_RECORD)[:-1])
    names = row.__struct_encode_fields__
    return [
        msgspec.convert(dict(zip(names, values, strict=True)), row, strict=False)
        for kind, *values in records
        if kind == row.__name__
    ]


def unformatted(text: str) -> str:
    """Text for an argument that tmux expands as a format. It leaves a run of # before [ alone."""
    return re.sub(r"#+\[?", lambda run: run[0] if run[0].endswith("[") else run[0] * 2, text)


def _quoted(argument: str) -> bytes:
    return b'"' + _PLAIN.sub(lambda found: b"\\%03o" % found[0][0], argument.encode()) + b'"'


@dataclass
class Inventory:
    panes: list[Pane]
    clients: list[Client]

    @property
    def sessions(self) -> dict[str, list[Pane]]:
        sessions: dict[str, list[Pane]] = {}
        for pane in self.panes:
            sessions.setdefault(pane.session, []).append(pane)
        return sessions

    def session(self, name: str) -> list[Pane]:
        """The panes of the session with exactly this name. tmux itself would settle for a prefix."""
        if panes := self.sessions.get(name):
            return panes
        longer = [each for each in self.sessions if name and each.startswith(name)]
        hint = did_you_mean(longer, suggest(name, self.sessions, "sessions.list shows them."))
        raise LatticesError("session_not_found", f"There is no session {name[:100]!r}.", hint, longer)


@dataclass
class Tmux(Derived):
    env: dict[str, str]
    #: The hidden desktop whose server this is; None for the user's own.
    desktop: str | None

    @classmethod
    async def provide(cls, call: Call, desks: Desks, desktop: str | None = None) -> Self:
        """The user's own tmux server, or a hidden desktop's.

        desktop: A hidden desktop's name.
        """
        name = chosen_desktop(call, desktop)
        return cls(await desks.shell_environment(call, name), name)

    def require(self) -> str:
        """The path of tmux, or an error that says how to install it."""
        return programs.require("tmux", self.env)

    async def attempt(self, *commands: Command, start: bool = False) -> Finished:
        """Run commands until one fails. They go as a script, since a command line may be only 16 KB."""
        script = b" ; ".join(b" ".join(map(_quoted, command)) for command in commands) + b"\n"
        argv = [self.require(), "-u", *(["start-server", ";"] if start else []), "source-file", "-"]
        done = await programs.run(argv, self.env, feed=script)
        if start and "server exited" in done.errors:  # the old server was ending with its last session
            done = await programs.run(argv, self.env, feed=script)
        return done

    async def run(self, *commands: Command) -> str:
        done = await self.attempt(*commands)
        if done.code:
            raise failure(done)
        return done.output

    async def inventory(self) -> Inventory:
        return (await self.inventory_with_texts([]))[0]

    async def inventory_with_texts(self, panes: Sequence[Pane], history: int = 0) -> tuple[Inventory, dict[str, str]]:
        """In one invocation, so the texts end before the first of these panes that has closed."""
        folder = self.env.get("TMUX_TMPDIR", "")
        server = self.require(), os.path.realpath(folder) if os.path.isdir(folder) else None
        if server in _vacant and not os.path.lexists(_vacant[server]):
            return Inventory([], []), {}
        done = await self.attempt(LIST_PANES, LIST_CLIENTS, _END_TEXT, *_reading(panes, history))
        listed, ended, texts = done.output.partition(_TEXT)
        if found := _NO_SOCKET.search(done.errors):
            _vacant[server] = found[1]
        if done.code and not ended and not _NO_SERVER.search(done.errors):
            raise failure(done)
        return inventory_in(listed), _texts_in(texts, panes)

    async def inventory_if_installed(self) -> Inventory:
        """An empty one without tmux."""
        return await self.inventory() if programs.which("tmux", self.env) else Inventory([], [])

    def attaching(self, socket: str, session: str) -> list[str]:
        """The command line that shows a session in any terminal."""
        return [self.require(), "-u", "-S", socket, "attach-session", "-t", session]

    async def texts(self, panes: Sequence[Pane], history: int = 0) -> dict[str, str]:
        """Each pane's text by its id, with so many lines of scrollback. A pane that has closed is left out."""
        texts: dict[str, str] = {}
        while panes:
            done = await self.attempt(*_reading(panes, history))
            texts |= (read := _texts_in(done.output, panes))
            panes = [] if _NO_SERVER.search(done.errors) else panes[len(read) + 1 :]
        return texts


def _reading(panes: Sequence[Pane], history: int) -> Iterator[Command]:
    for pane in panes:
        yield from (("capture-pane", "-p", "-J", "-t", pane.id, "-S", f"-{history}"), _END_TEXT)


def _texts_in(output: str, panes: Sequence[Pane]) -> dict[str, str]:
    return {pane.id: text.strip() for pane, text in zip(panes, output.split(_TEXT)[:-1], strict=False)}


def inventory_in(output: str) -> Inventory:
    return Inventory(_rows(output, Pane), _rows(output, Client))


def failure(done: Finished) -> LatticesError:
    problem = (done.errors or done.output).strip()[:300]
    return LatticesError("tmux_failed", f"tmux failed: {problem}.", "Check it with `tmux list-sessions`.")


def typing(pane: str, text: str, *, enter: bool = True) -> list[Command]:
    """The commands that type text into a pane."""
    return pressing(pane, ("-l", "--", text), *[("Enter",)] * enter)


def pressing(pane: str, *keys: Command) -> list[Command]:
    """`send-keys` to this pane's program alone: not to tmux's copy mode, nor to panes synchronised with it."""
    return [
        ("copy-mode", "-q", "-t", pane),
        ("set-option", "-p", "-t", pane, "synchronize-panes", "off"),
        *(("send-keys", "-t", pane, *each) for each in keys),
        ("set-option", "-p", "-u", "-t", pane, "synchronize-panes"),
    ]
