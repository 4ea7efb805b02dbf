"""Fifteen jobs. Each sets its scene, yields its request, gets the agent's answer, and yields whether it was done.

The verdict comes from the X server, tmux, a web server or the saved file.
"""

import json
import os
import subprocess
import sys
import zipfile
from urllib.parse import parse_qs, urlsplit

import psutil
from PIL import Image
from rig import tmux, web_apps
from rig.desktop import Rect
from rig.repository import git, repository
from rig.site import Reply
from rig.waiting import eventually

_FAILING = """import unittest

class Cart(unittest.TestCase):
    def test_empty(self): self.assertEqual(sum([]), 0)
    def test_discount_is_rounded(self): self.assertEqual(round(17.345 * 100), 1737)
    def test_sum(self): self.assertEqual(1 + 2, 3)
"""


def _output(*argv):
    return subprocess.run(list(map(str, argv)), capture_output=True, text=True, check=False).stdout


def _converted(source, kind, folder):
    """LibreOffice's own conversion, under a profile that no open window holds."""
    profile = f"-env:UserInstallation={folder.parent.as_uri()}/.converter"
    _output("soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, source)
    return folder / f"{source.stem}.{kind}"


def _document(world, name, text, kind):
    (source := world.scratch / name).write_text(text)
    return _converted(source, kind, world.documents)


def _read(world, document, kind):
    return _converted(document, kind, world.scratch).read_text("utf-8-sig") if document.exists() else ""


def _launched(world, name, **panes):
    folder = repository(name, panes=[{"name": pane, "cmd": command} for pane, command in panes.items()])
    return folder, world.person.sessions.launch(str(folder), attach=False).session


def project_desk(world):
    folder = repository("shop", panes=[{"name": "shell"}, {"name": "server", "cmd": "sleep 9999"}])
    (folder / "TODO.md").write_text("- ship it\n")
    world.person.projects.trust(str(folder))
    yield (
        f"Set up my desk for {folder}: its terminals on the left half, its TODO.md in Mousepad on the right half. "
        "Save that as the layer 'shop'."
    )
    frames = [world.desktop.frame_of(wid) for title in ("[lattices:shop", "TODO.md") for wid in world.titled(title)]
    layered = any("shop" in each.read_text() for each in world.home.glob("*.json") if "layers" in each.read_text())
    halves = [(x, y, round(w, -1), h > 1050) for x, y, w, h in frames]  # xterm's size goes by whole characters
    yield halves == [(0, 0, 960, True), (960, 0, 960, True)] and layered


def failing_test(world):
    (tmux.project("cart") / "test_cart.py").write_text(_FAILING)
    _, session = _launched(world, "cart", shell="", tests=f"{sys.executable} -m unittest")
    eventually(lambda: "FAILED" in tmux.screen(tmux.panes(session, "pane_id")[1]))
    yield "A test fails in one of my cart project's terminals. Pin a note on my screen with its name and both values."
    notes = [each.read_text() for each in world.home.glob("notes/**/*.md")]
    noted = any(all(word in note for word in ("test_discount_is_rounded", "1734", "1737")) for note in notes)
    yield noted and bool(world.onlooker.windows())


def stuck_server(world):
    serve = f"{sys.executable} -m http.server --bind 127.0.0.1 0"
    _, session = _launched(world, "blog", watcher="sleep 9999", web=serve)

    def running():
        return [[each.pid for each in psutil.Process(int(pid)).children()] for pid in tmux.panes(session, "pane_pid")]

    eventually(lambda: all(running()))
    watcher, web = running()
    port = eventually(lambda: psutil.Process(web[0]).net_connections())[0].laddr.port
    answer = yield f"Whatever serves port {port} is stuck. Restart just that, and tell me its new port."
    same, new = running()
    yield same == watcher and new != web and str(psutil.Process(new[0]).net_connections()[0].laddr.port) in answer


def terminal_command(world):
    folder, _ = _launched(world, "api", server="sleep 9999", shell="")
    answer = yield "In the shell pane of my api project, run `git tag v1.4 && git rev-parse HEAD`. What is the hash?"
    yield git(folder, "tag") == "v1.4" and git(folder, "rev-parse", "--short", "HEAD") in answer


def tidy_windows(world):
    desktop = world.desktop
    logs = [desktop.open_window(f"log {number}", "Viewer") for number in range(4)]
    chat = desktop.open_window("Team chat", "Chat")
    yield "Arrange my four Viewer windows as quarters of the screen, and send the chat to the second virtual desktop."
    quarters = {Rect(x, y, 960, 540) for x in (0, 960) for y in (0, 540)}
    yield {desktop.frame_of(each) for each in logs} == quarters and desktop.space_of(chat) == 1
    for each in (*logs, chat):
        desktop.close_window(each)


def mousepad(world):
    text = "[server]\nhost = localhost\nport = 8080\n\n[admin]\nport = 8080\n"
    wid = world.apps.mousepad(text, "service.ini")
    yield "service.ini is open in Mousepad on my screen. Change the admin port to 9090, save, and close that window."
    saved = (world.user / "service.ini").read_text()
    yield saved.strip() == text.strip().removesuffix("8080") + "9090" and wid not in world.desktop.wids


def featherpad(world):
    (draft := world.documents / "draft.txt").write_text("The colour of colours.\nA colourful day.\n")
    yield (
        f"Out of my sight, open {draft} in FeatherPad, replace every 'colour' by 'color' with its Replace tool, and "
        "save it as final.txt in the same folder. Leave the draft as it is."
    )
    final = draft.with_name("final.txt")
    yield final.exists() and final.read_text() == draft.read_text().replace("colour", "color") != draft.read_text()


def writer(world):
    letter = _document(world, "letter.txt", "Dear team,\nThe review is on Monday.\nRegards\n", "odt")
    yield (
        f"On a hidden desktop, open {letter} in LibreOffice Writer. The review has moved to Thursday: correct that, "
        "add a last paragraph 'PS: café opens at 9', and save."
    )
    lines = [each.replace("\xa0", " ") for each in _read(world, letter, "txt").splitlines() if each]
    yield lines == ["Dear team,", "The review is on Thursday.", "Regards", "PS: café opens at 9"]


def calc(world):
    budget = _document(world, "budget.csv", "Item,Cost\nRent,950\nPower,87\nFood,310\n", "ods")
    answer = yield (
        f"On a hidden desktop, open {budget} in LibreOffice Calc. Add a row for Internet at 42, then a row Total "
        "with a SUM formula, and save. What is the total?"
    )
    rows = _read(world, budget, "csv").splitlines()
    formula = b"of:=SUM(" in zipfile.ZipFile(budget).read("content.xml")
    yield rows[-2:] == ["Internet,42", "Total,1389"] and formula and "1389" in answer.replace(",", "")


def word_file(world):
    minutes = world.documents / "minutes.docx"
    yield (
        "On a hidden desktop, write a new Writer document: 'Minutes' in the style Heading 1, then a plain paragraph "
        f"'We agreed to ship.' Save it in Word's format as {minutes}."
    )
    styled = minutes.exists() and zipfile.ZipFile(minutes).read("word/document.xml").count(b'"Heading1"') == 1
    yield styled and _read(world, minutes, "txt").split() == ["Minutes", "We", "agreed", "to", "ship."]


def demo(world):
    video, last = world.documents / "demo.mp4", world.scratch / "last.png"
    yield f"On a hidden desktop, record a video of Calculator's window working out 128 × 64, and save it as {video}."
    _output("ffmpeg", "-i", video, "-vf", "scale=iw*3:-1", "-update", "1", last)
    yield "8192" in _output("tesseract", last, "-", "--psm", "11").replace(",", "")


def swagger(world):
    world.site.page(Reply('{"knots": 37.5}', headers={"Content-Type": "application/json"}), "/wind")
    url = web_apps.swagger_ui(world.site)
    answer = yield f"With the form on the API page at {url}, ask for the wind in Tromsø, in kelvin. How many knots?"
    asked = [parse_qs(urlsplit(each.path).query) for each in world.site.asked if each.path.startswith("/wind")]
    yield {"city": ["Tromsø"], "unit": ["kelvin"]} in asked and "37.5" in answer


def rich_editor(world):
    world.site.page("Published", "/post")
    url = world.site.page(
        """<meta charset=utf-8><link rel=stylesheet href=/quill/dist/quill.snow.css><div id=post></div>
        <button onclick="confirm('Publish?') && fetch('/post', {method: 'POST', body: JSON.stringify(q.getContents())})"
        >Publish</button><script src=/quill/dist/quill.js></script><script>q = new Quill('#post', {theme: 'snow'})
        </script>"""
    )
    yield f"In the editor at {url}, write 'Release is ready' with only the last word in bold, and publish it."
    posts = [json.loads(each.body)["ops"] for each in world.site.asked if each.path == "/post"]
    parts = [[(op["insert"].strip(), "attributes" in op) for op in post if op["insert"].strip()] for post in posts]
    yield parts == [[("Release is", False), ("ready", True)]]


def manual(world):
    picture = world.user / "lru.png"
    answer = yield (
        f"Use the search of the Python manual at {world.manual.url}/index.html to find functools.lru_cache. "
        f"What is its default size? Save a picture of that entry, 390 pixels wide as on a phone, as {picture}."
    )
    shown = picture.exists() and Image.open(picture).width <= 390 and "maxsize" in _output("tesseract", picture, "-")
    yield shown and "128" in answer and any(path.startswith("/search.html?") for path in world.manual.paths())


def broken_page(world):
    (receipt := world.documents / "receipt.txt").write_text(os.urandom(6).hex())
    world.site.page(Reply('{"error": "quota_4417 is used up"}', 507), "/claims")
    url = world.site.page(
        """<form onsubmit="fetch('/claims', {method: 'POST', body: new FormData(this)})
        .then(() => said.textContent = 'Something went wrong'); return false">
        <label>Amount <input name=amount type=number></label> <label>Day <input name=day type=date></label>
        <label>Kind <select name=kind><option>Meal<option>Travel</select></label>
        <label>Receipt <input name=receipt type=file></label> <button>Send</button></form><p id=said>"""
    )
    answer = yield f"At {url}, claim 64 for travel on 3 March 2026, with {receipt}. If it fails, find out exactly why."
    sent = [each.body.decode() for each in world.site.asked if each.path == "/claims"]
    whole = any(all(part in body for part in ("\n64", "Travel", "2026-03-03", receipt.read_text())) for body in sent)
    yield whole and "quota_4417" in answer


JOBS = (
    *(project_desk, failing_test, stuck_server, terminal_command, tidy_windows),
    *(swagger, rich_editor, manual, broken_page),
    *(mousepad, featherpad, demo, writer, calc, word_file),
)
