import base64
import io
import json
import os
import re
import signal
import threading

import pytest
from PIL import Image
from rig.clients import cli, fails_with, mcp_client
from rig.desktop import Rect
from rig.loopback import Handler, LoopbackServer
from rig.waiting import eventually

ROWS = """<table id=t></table><script>
for (let i = 0; i < 2000; i++) t.insertRow().innerHTML =
  `<td>Order ${i}.<td><button onclick="tell({row: ${i}})">Refund</button>`
</script>"""


def ref_of(text, words):
    return re.search(rf"\[(e\d+)] {re.escape(words)}", text)[1]


def test_a_tree_is_one_element_a_line_with_a_ref_that_lasts(apps, lattices):
    wid = apps.mousepad("first\nsecond")
    text = lattices.computer.observe(wid, mode="ax").text
    assert all(re.match(r" *\[e\d+] \w", each) for each in text.splitlines())
    assert 'menu "File"' in text and r'textbox = "first\nsecond"' in text
    assert "Save As" not in text
    assert cli("computer", "observe", "mousepad").stdout.strip() == text
    assert 'menuitem "Save As..."' in lattices.computer.click("File", wid=wid).changed
    assert re.search(r'^- \S+ menuitem "Save As..."', lattices.computer.press("escape", wid=wid).changed, re.MULTILINE)
    assert 'menuitem "Select All"' in lattices.computer.click(role="textbox", button="right", wid=wid).changed


def test_changes_are_those_since_this_caller_last_looked(apps, lattices, agent):
    wid = apps.mousepad()
    for each in (lattices, agent):
        each.computer.observe(wid)
    assert agent.computer.observe(wid, changes=True).text == "Nothing has changed."
    apps.desktop.run("xdotool", "type", "by hand")
    assert lattices.computer.verify("by hand", wid=wid, timeout=20).verified
    for each in (lattices, agent):
        changed = each.computer.observe(wid, changes=True).text
        assert re.search(r'^~ \[e\d+] textbox = "by hand"', changed, re.MULTILINE)
        assert "File" not in changed


def test_gtk_4_has_all_its_buttons_once_each_where_they_are_drawn(apps, lattices):
    wid = apps.calculator()
    text = lattices.computer.observe(wid).text
    assert [len(re.findall(f'button "{digit}"$', text, re.MULTILINE)) for digit in range(10)] == [1] * 10
    assert "Gtk" not in text and "Adw" not in text
    box = lattices.computer.resolve("8", wid=wid).frame
    apps.desktop.run("xdotool", "mousemove", box.x + box.w // 2, box.y + box.h // 2, "click", 1)
    assert apps.copied_from(wid) == "8"


def test_a_long_page_is_bounded_paged_searched_and_acted_on(apps, lattices):
    wid = apps.chromium(ROWS)
    first = lattices.computer.observe(wid)
    assert len(first.text.encode()) <= 16_000 and "Order 0." in first.text
    assert first.text.count("] row") - first.text.count('button "Refund"') <= 1
    second = lattices.computer.observe(wid, offset=first.next_offset)
    assert not set(re.findall(r"\[e\d+]", first.text)) & set(re.findall(r"\[e\d+]", second.text))
    found = lattices.computer.observe(wid, find="order 1999.").text
    lattices.computer.click(ref=ref_of(found, 'button "Refund"'))
    eventually(lambda: apps.told(wid) == {"row": 1999})
    with fails_with("ambiguous_target", "2000 elements"):
        lattices.computer.click("Refund", wid=wid)


def test_chromium_with_accessibility_off_says_so_and_the_setting_is_left_alone(apps, lattices):
    def settings():
        status = ("-d", "org.a11y.Bus", "-o", "/org/a11y/bus", "-m", "org.freedesktop.DBus.Properties.GetAll")
        return apps.desktop.run("gdbus", "call", "--session", *status, "org.a11y.Status")

    before = settings()
    wid = apps.chromium("<h1>Plainly visible</h1>", env={})
    with fails_with("no_accessibility", "ACCESSIBILITY_ENABLED=1"):
        lattices.computer.observe(wid, mode="ax")
    assert lattices.computer.verify("Plainly visible", wid=wid, timeout=20).verified
    assert "accessibility is off" in lattices.computer.observe(wid).note
    assert settings() == before and "true" not in before


def test_ocr_reads_words_with_boxes_and_then_only_what_changed(apps, lattices):
    script = "echo Deploy finished without errors; read answer; echo Second line arrived; read answer"
    wid = apps.xterm(script, "-fa", "DejaVu Sans Mono", "-fs", "11")
    assert lattices.computer.verify("without errors", wid=wid, timeout=20).verified
    seen = lattices.computer.observe(wid, mode="ocr")
    assert [each.text for each in seen.words][:4] == ["Deploy", "finished", "without", "errors"]
    lattices.computer.press("enter", wid=wid)
    assert lattices.computer.verify("arrived", wid=wid, timeout=20).verified
    changed = lattices.computer.observe(wid, mode="ocr", changes=True).text
    assert 'text "Second line arrived"' in changed and "Deploy" not in changed
    box = seen.words[1].frame
    apps.desktop.run("xdotool", "mousemove", box.x + box.w // 2, box.y + box.h // 2, "click", "--repeat", 2, 1)
    eventually(lambda: apps.desktop.run("sh", "-c", "xclip -o 2>/dev/null; true") == "finished")


@pytest.mark.anyio
async def test_a_snapshot_of_a_covered_window_shows_it_with_its_refs_drawn(apps):
    wid = apps.calculator()
    frame = apps.desktop.frame_of(wid)
    apps.desktop.open_window(frame=Rect(frame.x - 50, frame.y - 50, frame.w + 100, frame.h + 100), colour=0x00FF00)
    async with mcp_client(env={each: os.environ[each] for each in ("DISPLAY", "DBUS_SESSION_BUS_ADDRESS")}) as client:
        plain, marked = [
            await client.call_tool("computer_observe", {"wid": wid, "mode": "snapshot", "marks": marks})
            for marks in (False, True)
        ]
    assert 'button "7"' in marked.content[1].text
    pictures = [Image.open(io.BytesIO(base64.b64decode(each.content[0].data))) for each in (plain, marked)]
    colours = [{colour for _, colour in each.getcolors(1 << 24)} for each in pictures]
    assert pictures[0].size == apps.desktop.frame_of(wid)[2:] and len(colours[0]) > 50 and (0, 255, 0) not in colours[0]
    assert (0xC2, 0x18, 0x5B) in colours[1] - colours[0]


def test_a_frozen_app_times_out_by_name_while_others_answer(apps, lattices, agent):
    frozen, process = apps.mousepad(), apps.process
    other = apps.calculator()
    lattices.computer.observe(frozen)
    process.send_signal(signal.SIGSTOP)
    failures = []

    def look():
        with fails_with("timeout", "Mousepad") as caught:
            agent.computer.observe(frozen)
        failures.append(caught.value)

    (waiting := threading.Thread(target=look)).start()
    assert 'button "7"' in lattices.computer.observe(other).text
    waiting.join()
    assert failures
    process.send_signal(signal.SIGCONT)
    assert 'menu "File"' in agent.computer.observe(frozen).text


@pytest.fixture
def model():
    """A loopback stand-in for both kinds of endpoint. It keeps the requests that it gets."""

    class Endpoint(Handler):
        def do_POST(self):
            server.asked.append((self.path, self.headers, self.json()))
            answer = {"choices": [{"message": {"content": "It is red."}}], "content": [{"text": "Red, it is."}]}
            self.reply(server.status, json.dumps(answer).encode())

    with LoopbackServer(Endpoint) as server:
        server.asked, server.status = [], 200
        yield server


def test_vision_sends_the_windows_picture_to_the_configured_model(home, openbox, model, lattices):
    (home.parent / ".bash_profile").write_text("export MODEL_KEY=opensesame\n")
    wid = openbox.open_window(colour=0xFF0000).wid
    with fails_with("model_not_configured", "model.url"):
        lattices.computer.observe(wid, mode="vision")
    settings = {"url": f"http://127.0.0.1:{model.server_port}/v1", "name": "seer", "keyVariable": "MODEL_KEY"}
    for name, value in settings.items():
        lattices.settings.set(f"model.{name}", value)
    assert lattices.computer.observe(wid, mode="vision", question="Which colour?").text == "It is red."
    path, headers, body = model.asked[0]
    picture, question = body["messages"][0]["content"]
    assert (path, headers["Authorization"], body["model"]) == ("/v1/chat/completions", "Bearer opensesame", "seer")
    assert question["text"] == "Which colour?"
    sent = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].partition(",")[2])))
    assert sent.getpixel((100, 100)) == (255, 0, 0)

    lattices.settings.set("model.api", "anthropic")
    assert lattices.computer.observe(wid, mode="vision").text == "Red, it is."
    assert (model.asked[1][0], model.asked[1][1]["x-api-key"]) == ("/v1/messages", "opensesame")
    model.status = 401
    with fails_with("model_failed", "401"):
        lattices.computer.observe(wid, mode="vision")


def test_capabilities_are_probed(openbox, lattices):
    def works():
        return {each.name: each.works for each in lattices.computer.capabilities().capabilities}

    assert works() == dict.fromkeys(("screenshot", "ocr", "pointer", "keyboard", "clipboard", "attention"), True) | {
        "accessibility": False,
        "vision": False,
    }
    lattices.settings.set("computer.ocrLanguages", "klingon")
    assert not works()["ocr"]
    desktop = lattices.desktop.open().name
    assert lattices.computer.capabilities(desktop=desktop).capabilities[0].works
