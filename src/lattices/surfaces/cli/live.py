"""`lattices agents`: the agents and their queue, live in a terminal, with the web page's keys."""

import contextlib
import curses
import os
import select
import signal
import sys
import time
from collections.abc import Iterator
from typing import Any

import msgspec
import wcwidth

from lattices.core.agents.models import AgentInfo, AgentRequest, Question, State
from lattices.core.agents.wording import NO_AGENTS, STATE_WORDS, body_of, heading_of, one_line
from lattices.core.link.dial import running
from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import greeting
from lattices.core.link.line import Line, decode, request, unwrap

#: A request that took another's place cannot be answered for this many seconds: the key was meant for the other.
_TO_NOTICE = 0.5
_RECONNECT_AFTER = 1
_KEYS = "a approve  r reject  j/k next  f terminal  1-8 select  m reply  ? help  q quit"
_HELP = """\
a        approve the request, or answer its questions
r, R     reject it; with a reason
j, k     next and previous request
space, b scroll a long request
f, g     go to its terminal; to the selected agent's
1-8      select an agent
s, t     stop the selected agent; have it try again
m        send it a reply
q        quit"""
_PLAIN, _RED, _GREEN, _YELLOW, _BLUE, _CYAN = 0, 1, 2, 3, 4, 6
_COLOURS: dict[State, int] = {"waiting_for_approval": _YELLOW, "error": _RED, "success": _GREEN, "running": _BLUE}
_DIFF_COLOURS = {"+": _GREEN, "-": _RED}


class _Roll(msgspec.Struct):
    agents: list[AgentInfo] = []
    queue: list[str] = []


def _wrapped(text: str, width: int) -> Iterator[tuple[str, str]]:
    """Each row, and the first character of its line. Rows break anywhere, so that no space is dropped."""
    for line in text.expandtabs(4).split("\n"):
        start = used = 0
        for index, character in enumerate(line):
            if (used := used + max(0, wcwidth.wcwidth(character))) > width:
                yield line[start:index], line[:1]
                start, used = index, wcwidth.wcwidth(character)
        yield line[start:], line[:1]


class LiveView:
    def __init__(self, window: curses.window, line: Line) -> None:
        self._window = window
        self._line: Line | None = line
        self._roll = _Roll()
        self._stale = True
        self._shown: AgentRequest | None = None
        self._shown_at = 0.0
        self._scroll = self._page = self._unread = 0
        self._note = ""
        self._helping = False

    def run(self, resized: int) -> None:
        while True:
            try:
                self._refresh()
                self._draw()
                sources: list[Any] = [0, resized, *([self._line.socket] if self._line else [])]
                ready, _, _ = select.select(sources, [], [], None if self._line else _RECONNECT_AFTER)
                if resized in ready:
                    os.read(resized, 100)
                    curses.resizeterm(*os.get_terminal_size()[::-1])
                elif 0 in ready:
                    if (key := self._window.get_wch()) == "q":
                        return
                    self._note = ""
                    self._obey(key)
                elif self._line:
                    self._line.read()
                    self._stale = True
            except LatticesError as error:
                self._note = str(error)
                if error.code == "daemon_lost":
                    self._line, self._roll, self._shown, self._note = None, _Roll(), None, "Waiting for the daemon…"

    def _call(self, method: str, **params: object) -> Any:
        if not self._line:
            raise LatticesError("daemon_lost", "")
        self._line.send(request(1, method, params))
        while (message := decode(self._line.receive())).get("id") != 1:
            self._stale = True
        return unwrap(message)

    def _refresh(self) -> None:
        if not self._line and running():
            self._line, self._stale, self._note = _connect(), True, ""
        while self._line and (self._stale or self._line.has_message()):
            self._stale = False
            self._roll = msgspec.convert(self._call("agents.list"), _Roll)
        if not (self._shown and self._shown.id in self._roll.queue):
            self._show(0)
            self._shown_at = time.monotonic()

    def _show(self, position: int) -> None:
        requests = {each.id: each for agent in self._roll.agents for each in agent.requests}
        queue = self._roll.queue
        self._shown, self._scroll = requests[queue[position % len(queue)]] if queue else None, 0

    def _obey(self, key: str | int) -> None:
        selected = next((each.id for each in self._roll.agents if each.selected), None)
        shown = self._shown
        if self._helping or key == "?":  # the help covers the request, so a key only closes it
            self._helping, self._shown_at = not self._helping, time.monotonic()
        elif key in ("a", "r", "R") and shown:
            self._answer(shown, key)
        elif key in ("j", "k", curses.KEY_DOWN, curses.KEY_UP) and shown:
            self._show(self._roll.queue.index(shown.id) + (1 if key in ("j", curses.KEY_DOWN) else -1))
        elif key in (" ", curses.KEY_NPAGE):
            self._scroll += min(self._page, self._unread)
        elif key in ("b", curses.KEY_PPAGE):
            self._scroll = max(0, self._scroll - self._page)
        elif isinstance(key, str) and key in "12345678":
            seated = (each.id for each in self._roll.agents if each.slot == int(key) - 1)
            self._call("agents.select", agent=next(seated, key))
        elif key in ("f", "g") and (agent := shown.agent if shown and key == "f" else selected):
            self._call("agents.focus", agent=agent)
        elif key in ("s", "t") and selected:
            self._call("agents.stop" if key == "s" else "agents.retry", agent=selected)
        elif key == "m" and selected and (text := self._ask("Reply: ")):
            self._call("agents.reply", agent=selected, text=text)

    def _answer(self, shown: AgentRequest, key: str | int) -> None:
        if time.monotonic() - self._shown_at < _TO_NOTICE:
            self._note = "This request has only just appeared. Read it, then press again."
        elif key == "r":
            self._call("agents.reject", request=shown.id)
        elif key == "R":
            if reason := self._ask("Reason: "):
                self._call("agents.reject", request=shown.id, reason=reason)
        elif self._unread:
            self._note = "Read to its end first: space scrolls."
        elif all(answers := [self._choose(each) for each in shown.questions]):
            self._call("agents.approve", request=shown.id, answers=answers)

    def _choose(self, question: Question) -> str:
        typed = self._ask(f"{one_line(question.header or question.question)[:40]} (number or words): ")
        labels = {str(number): each.label for number, each in enumerate(question.options, 1)}
        numbers = typed.replace(",", " ").split() if question.multi_select else [typed]
        return ", ".join(labels[each] for each in numbers) if labels.keys() >= set(numbers) else typed

    def _ask(self, prompt: str) -> str:
        """A line of the person's, or nothing after Esc."""
        typed = ""
        while True:
            self._note = (prompt + typed + "▏")[1 - self._window.getmaxyx()[1] :]
            self._draw()
            key, self._note = self._window.get_wch(), ""
            if key in ("\n", "\x1b"):
                return typed.strip() if key == "\n" else ""
            if key in (curses.KEY_BACKSPACE, "\x7f"):
                typed = typed[:-1]
            elif isinstance(key, str) and key.isprintable():
                typed += key

    def _draw(self) -> None:
        self._window.erase()
        height, width = self._window.getmaxyx()
        agents, queue = self._roll.agents, self._roll.queue
        self._put(0, 1, "Lattices", style=curses.A_BOLD)
        self._put(0, 11, f"{len(queue)} waiting" if queue else "Nothing is waiting", _YELLOW if queue else _PLAIN)
        room = max(1, (height - 6) // 3 if queue else height - 5)
        for row, agent in enumerate(agents[:room], 2):
            self._draw_agent(row, agent)
        top = 3 + min(room, len(agents))
        if len(agents) > room or not agents:
            self._put(top - 1, 1, f"   and {len(agents) - room} more" if agents else NO_AGENTS, style=curses.A_DIM)
        if self._helping:
            for row, line in enumerate(_HELP.split("\n"), top):
                self._put(row, 3, line)
        elif self._shown:
            self._draw_request(self._shown, top, height - top - 3, width)
        self._put(height - 1, 1, self._note or _KEYS, style=curses.A_BOLD if self._note else curses.A_DIM)
        self._window.refresh()

    def _draw_agent(self, row: int, agent: AgentInfo) -> None:
        number = "-" if agent.slot is None else agent.slot + 1
        name = f"{'▸' if agent.selected else ' '}{number} {one_line(agent.label)[:20]}"
        self._put(row, 1, name, style=curses.A_BOLD if agent.selected else 0)
        self._put(row, 26, "●○"[not agent.unread and not agent.requests], _COLOURS.get(agent.shown, _PLAIN))
        self._put(row, 28, STATE_WORDS[agent.shown], _COLOURS.get(agent.shown, _PLAIN))
        self._put(row, 44, one_line(f"{agent.backend:6}  {(agent.message or '')[:200]}"), style=curses.A_DIM)

    def _draw_request(self, shown: AgentRequest, top: int, room: int, width: int) -> None:
        place = f"── {self._roll.queue.index(shown.id) + 1} of {len(self._roll.queue)} "
        self._put(top, 1, place.ljust(width - 2, "─"), _YELLOW)
        rows = [(text, _CYAN) for text, _ in _wrapped(heading_of(shown), max(2, width - 4))] + [("", _PLAIN)]
        for text, first in _wrapped(body_of(shown), max(2, width - 4)):
            rows.append((text, _DIFF_COLOURS.get(first, _PLAIN) if shown.diff else _PLAIN))
        self._page = max(0, room)
        self._unread = max(0, len(rows) - self._scroll - self._page)
        for row, (text, colour) in enumerate(rows[self._scroll : self._scroll + self._page], top + 1):
            self._put(row, 3, text, colour)
        if self._unread:
            self._put(top + room + 1, 3, f"▼ {self._unread} more lines: space scrolls", _YELLOW, curses.A_BOLD)

    def _put(self, row: int, column: int, text: str, colour: int = _PLAIN, style: int = 0) -> None:
        fitting, _ = next(_wrapped(text, max(2, self._window.getmaxyx()[1] - column - 1)))
        with contextlib.suppress(curses.error):  # off a very small screen
            self._window.addstr(row, column, fitting, curses.color_pair(colour) | style)


def _connect() -> Line:
    line = Line.open(greeting("terminal"), request(2, "agents.view", {}))
    line.result()
    line.send(request(3, "events.subscribe", {"events": ["agents.changed"]}))
    return line


def show() -> int:
    line, (resized, resizing) = _connect(), os.pipe()
    signal.signal(signal.SIGWINCH, lambda *_: os.write(resizing, b"."))

    def run(window: curses.window) -> None:
        with contextlib.suppress(curses.error):  # a terminal without colours
            curses.set_escdelay(25)
            curses.curs_set(0)
            curses.use_default_colors()
            for colour in () if os.environ.get("NO_COLOR") else range(1, 8):
                curses.init_pair(colour, colour, -1)
        LiveView(window, line).run(resized)

    try:
        curses.wrapper(run)
    except curses.error as error:
        sys.stderr.write(f"lattices: this terminal cannot show the live view ({error}). Use `lattices agents list`.\n")
        return 1
    return 0
