"""The README's recording: a short tour, pictured by `capture.screenshot` after each call, with that call below it."""

import os
import re
import subprocess
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rig.apps import CHROMIUM_FLAGS
from rig.hooks import ask, decision_of, tell
from rig.waiting import eventually

from tour.chapters.c10_workspace import prepare

SIZE = (1280, 720)
FILE = Path("docs/images/tour.webp")
_STRIP = 104
_INK = {"strip": "#0b0c12", "heading": "#9aa3bf", "CLI": "#7dcfff", "SDK": "#9ece6a", "MCP": "#f5b942", "call": "white"}
_LETTERS_A_FRAME = 6


def _font(pattern, size):
    return ImageFont.truetype(subprocess.check_output(["fc-match", "-f", "%{file}", pattern], text=True), size)


class Film:
    def __init__(self, tour):
        self._tour = tour
        self._frames = []
        self._desk = Image.new("RGB", SIZE)
        self._plain, self._mono = _font("Inter:medium", 24), _font("DejaVu Sans Mono", 23)

    def shoot(self, ms=1500, typed=True):
        """The last call being typed over the desk as it was, and then the desk as it is."""
        surface, call = self._tour.last_call
        for letters in range(0, len(call), _LETTERS_A_FRAME) if typed and self._frames else ():
            self._add(surface, call[:letters] + "▌", 50)
        with Image.open(self._tour.let_apps_draw()) as picture:
            self._desk = picture.convert("RGB")
        self._add(surface, call, ms)

    def _add(self, surface, call, ms):
        frame = Image.new("RGB", (SIZE[0], SIZE[1] + _STRIP), _INK["strip"])
        frame.paste(self._desk)
        pen = ImageDraw.Draw(frame)
        pen.text((24, SIZE[1] + 16), self._tour.last_heading, _INK["heading"], self._plain)
        pen.text((24, SIZE[1] + 58), surface, _INK[surface], self._mono)
        pen.text((86, SIZE[1] + 58), call, _INK["call"], self._mono)
        self._frames.append((frame, ms))

    def save(self):
        (first, *rest), durations = zip(*self._frames, strict=True)
        first.save(FILE, save_all=True, append_images=rest, duration=durations, lossless=True, minimize_size=True)
        print(f"\n{FILE}: {sum(durations) / 1000:.0f} seconds, {FILE.stat().st_size / 1e6:.2f} MB")


def _arrange(tour, film):
    folder = prepare(tour)
    tour.quietly.settings.set("ui.theme", "dark")
    tour.heading("You start a project, and arrange it in plain words")
    tour.cli("sessions", "launch", folder, "--placement", "3x1:2,1-3,1", show=False)
    (session,) = tour.quietly.sessions.list().sessions
    eventually(lambda: "OK" in tour.quietly.terminals.capture(session.name, "tests").text)
    tour.quietly.apps.open("calculator", placement="left-third")
    film.shoot(1300)
    tour.cli("do", "orchard terminal left two thirds and calculator right third", show=False)
    film.shoot()
    tour.heading("Every change is read back from the desktop, and can be undone")
    tour.quietly.windows.focus(app="calculator")
    tour.sdk("windows.place", app="calculator", placement="left")
    film.shoot(1100)
    tour.cli("history", "undo", show=False)
    film.shoot(1100)


async def _operate(tour, film):
    tour.heading("An agent works any app by its labels")
    for number, key in enumerate("48×12"):
        await tour.mcp("computer_click", app="calculator", label=key)
        film.shoot(350, typed=not number)
    await tour.mcp("computer_click", app="calculator", label="=")
    tour.quietly.computer.verify(app="calculator", contains="576")
    film.shoot(1100, typed=False)
    tour.heading("…and shows you things, without taking your focus")
    tour.quietly.canvas.notes.create("Order", "- [x] 48 crates × 12 € = **576 €**\n- [x] The tests pass\n- [ ] Ship it")
    await tour.mcp("canvas_pin", id="order", at="top-right")
    film.shoot(2000)
    tour.quietly.canvas.unpin(all=True)


def _answer(tour, film):
    sdk = tour.quietly
    tell("UserPromptSubmit", "1a2b", cwd="~/search")
    tell("Stop", "3c4d", harness="codex", cwd="~/footer", last_assistant_message="The footer is tidy.")
    change = {"old_string": "    return 0.4 * apples", "new_string": "    return 0.5 * apples"}
    editing, edit = ask(sdk, {"file_path": "prices.py", **change}, "5d1e", "Edit", cwd="~/orchard")
    pushing, push = ask(sdk, "git push --force origin main", "9b07", harness="codex", cwd="~/website")

    tour.heading("One palette over waiting agents, windows, notes and every verb")
    tour.cli("palette", "open", show=False)
    eventually(lambda: sdk.palette.status().rows)
    film.shoot(2500)
    sdk.palette.toggle()

    def waiting(count):
        titled = [
            each for each in sdk.windows.list().windows if each.title.startswith(f"({count})" if count else "Lat")
        ]
        return titled and titled[0]

    tour.heading("Codex and Claude Code ask in one queue: here, on your phone, or on a MIDI pad")
    link = re.search(r"http://\S+", tour.cli("web", "--port", 0, show=False))[0]
    flags = [f"--app={link}", f"--user-data-dir={tour.user}/chromium", "--force-dark-mode"]
    env = os.environ | sdk.desktop.list().desktops[0].env
    with subprocess.Popen(["chromium", *CHROMIUM_FLAGS, *flags], env=env, stderr=subprocess.DEVNULL) as browser:
        try:
            sdk.windows.place(eventually(lambda: waiting(2), timeout=90).wid, "maximize")
            film.shoot(3000)
            tour.cli("agents", "approve", edit.id, show=False)
            eventually(lambda: waiting(1))
            film.shoot(1800)
            tour.cli("agents", "reject", push.id, "Open a pull request", show=False)
            eventually(lambda: waiting(0))
            film.shoot(2200)
        finally:
            browser.terminate()
    tour.expect([decision_of(each)["behavior"] for each in (editing, pushing)] == ["allow", "deny"], "both were told")


async def record(tour):
    film = Film(tour)
    _arrange(tour, film)
    await _operate(tour, film)
    _answer(tour, film)
    film.save()
