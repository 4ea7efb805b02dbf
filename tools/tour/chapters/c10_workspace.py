"""A project's session beside real apps, arranged through the CLI, the SDK and MCP in turn."""

import json
import subprocess

from rig.waiting import eventually

_TERMINAL = "xterm -fa 'DejaVu Sans Mono' -fs 11 -b 10 -bg '#14161f' -fg '#d5d9e6'"
_FILES = {
    "index.html": "<!doctype html>\n<title>Orchard</title>\n<h1>Apples, by the crate</h1>\n",
    "prices.py": "def crate(apples):\n    return 0.4 * apples\n",
    "test_prices.py": (
        "from unittest import TestCase\n\nfrom prices import crate\n\n\n"
        "class Prices(TestCase):\n    def test_a_crate(self):\n        self.assertEqual(crate(30), 12)\n"
    ),
}
_PANES = [
    {"name": "files", "cmd": "clear; tail -n 9 *.*", "size": 42},
    {"name": "server", "cmd": "clear; python3 -m http.server --bind 127.0.0.1 0"},
    {"name": "tests", "cmd": "clear; python3 -B -m unittest -v"},
]


def prepare(tour):
    folder = tour.user / "orchard"
    folder.mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    (folder / ".lattices.json").write_text(json.dumps({"panes": _PANES}, indent=2) + "\n")
    (tour.user / ".bash_profile").write_text("PS1='\\[\\e[36m\\]\\W\\[\\e[0m\\] > '\n")
    (tour.user / ".tmux.conf").write_text(
        "set -g status-style 'bg=#2f3549'\nset -g status-right ''\nset -g status-left-length 40\n"
        "set -g pane-border-status top\nset -g pane-border-format ' #{pane_title} '\n"
        "set -g pane-border-style 'fg=#5b6380'\nset -g pane-active-border-style 'fg=#7aa2f7'\n"
    )
    # The calculator would otherwise fetch exchange rates.
    subprocess.run(["gsettings", "set", "org.gnome.calculator", "refresh-interval", "0"], check=True)
    tour.quietly.settings.set("terminal", _TERMINAL)
    return folder


async def run(tour):
    folder = prepare(tour)

    tour.heading("From the command line: a project's session, and two apps")
    tour.cli("sessions", "launch", folder)
    tour.cli("apps", "open", "mousepad", folder / ".lattices.json")
    tour.cli("apps", "open", "calculator")
    tour.cli("layout", "distribute")

    tour.heading("From Python: the terminal takes two thirds")
    (session,) = tour.sdk("sessions.list").sessions
    tour.sdk("windows.place", session=session.name, placement="3x1:1,1-2,1")
    tour.sdk("windows.place", app="mousepad", placement="top-right-third")
    eventually(lambda: "OK" in tour.quietly.terminals.capture(session.name, "tests").text)
    tour.say(tour.sdk("terminals.capture", session.name, "tests", lines=3).text)
    sent = tour.sdk("terminals.send", session.name, "tests", text="expr 6 \\* 7", wait=20)
    tour.expect("42" in sent.text.splitlines(), "a line that is sent to a pane comes back with its output")

    tour.heading("From an agent, over MCP: one good move, one bad one, and its undo")
    placed = await tour.mcp("windows_place", app="calculator", placement="bottom-right-third")
    await tour.mcp("windows_place", app="calculator", placement="maximize")
    tour.say(f"Undid: {(await tour.mcp('history_undo'))['receipt']['summary']}")
    back = await tour.mcp("windows_get", app="calculator")
    tour.expect(back["frame"] == placed["frame"], "undo put the calculator back")

    tour.heading("What happened, and how it looks")
    tour.cli("history", "list", "--limit", "3")
    tour.cli("windows", "focus", "--session", session.name, show=False)
    tour.let_apps_draw()
    await tour.mcp("capture_screenshot", display=0, path=tour.picture("workspace.png"))
