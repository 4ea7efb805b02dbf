import os
import select
import signal
import subprocess

import pytest
from rig.clients import Socket, fails_with
from rig.waiting import eventually

HARD = "Éa ż 日本語 😀 @{y|z}^`~ ß€ ÀQ"
#: More characters than there are keycodes to borrow.
MANY = "".join(chr(0x4E00 + 7 * each) for each in range(90))


def typed_into(apps):
    """An xterm, and the file that gets what is typed into it."""
    file = apps.folder / "typed"
    wid = apps.xterm(f"stty -icanon; exec cat > {file}")
    eventually(file.exists)
    return wid, lambda: file.read_bytes().decode(errors="replace")


@pytest.mark.parametrize(("layout", "caps"), [("us", True), ("fr", False), ("de", True), ("ru,us", False)])
def test_exactly_that_text_arrives_under_any_layout(apps, lattices, layout, caps):
    apps.desktop.run("setxkbmap", layout)
    wid, typed = typed_into(apps)
    if caps:
        apps.desktop.run("xdotool", "key", "Caps_Lock")
    lattices.computer.type(HARD + "\n", wid=wid)
    eventually(lambda: typed().endswith("\n"))
    assert typed() == HARD + "\n"
    assert bool(apps.desktop.root.query_pointer().mask & 2) == caps
    lattices.helpers.stop("action")
    assert "U65E5" not in apps.desktop.run("xkbcomp", "-w", "0", apps.desktop.display, "-")


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_text_is_exact_through_accessibility_and_as_keys(apps, lattices, editor):
    wid = getattr(apps, editor)("old")
    assert lattices.computer.type(HARD, replace=True, wid=wid).input == "action"
    assert lattices.computer.type("\n" + HARD, wid=wid).verified
    assert lattices.computer.type(MANY + HARD, as_keys=True, wid=wid).verified
    lattices.computer.press("Ctrl+S", wid=wid)
    eventually(lambda: (apps.folder / "notes.txt").read_text().strip() == f"{HARD}\n{HARD}{MANY}{HARD}")


def test_many_foreign_characters_arrive_in_a_terminal_and_in_chromium(apps, lattices):
    wid, typed = typed_into(apps)
    lattices.computer.type(MANY + "\n", wid=wid)
    eventually(lambda: typed().endswith("\n"))
    assert typed() == MANY + "\n"
    page = apps.chromium("<input aria-label=Name oninput='tell({name: value})'>")
    assert lattices.computer.type(HARD + MANY, label="Name", wid=page).verified
    eventually(lambda: apps.told(page).get("name") == HARD + MANY)


def test_keycodes_borrowed_by_a_killed_helper_are_not_lost(apps, lattices):
    wid, typed = typed_into(apps)
    lattices.computer.type(MANY[:38], wid=wid)
    helper = os.pidfd_open(lattices.daemon.status().helpers["action"].pid)
    signal.pidfd_send_signal(helper, signal.SIGKILL)
    select.select([helper], [], [])
    os.close(helper)
    lattices.computer.type("żé\n", wid=wid)
    eventually(lambda: typed() == MANY[:38] + "żé\n")


def test_text_that_did_not_arrive_is_never_a_success(apps, lattices):
    fields = "<input aria-label=Deaf onkeydown='return false'><input aria-label=Short maxlength=3><button>Go</button>"
    wid = apps.chromium(fields)
    with fails_with("not_typed", "Deaf"):
        lattices.computer.type("hello", label="Deaf", wid=wid)
    short = lattices.computer.type("hello", label="Short", wid=wid)
    assert not short.verified and "'hel'" in short.evidence
    with fails_with("not_editable"):
        lattices.computer.type("hello", label="Go", wid=wid)


def test_keys_are_checked_before_any_is_sent(apps, lattices):
    wid, typed = typed_into(apps)
    with fails_with("invalid_params", "enter"):
        lattices.computer.press("a b entr", wid=wid)
    with fails_with("invalid_params"):
        lattices.computer.type("a\x1b[A", wid=wid)
    lattices.computer.press("x shift+y ctrl + B plus space Return", wid=wid)
    eventually(lambda: typed().endswith("\n"))
    assert typed() == "xY\x02+ \n" and not apps.held


def test_typing_stops_when_its_caller_goes_and_leaves_no_key_down(apps, lattices):
    wid, typed = typed_into(apps)
    lattices.daemon.status()
    caller = Socket()
    caller.send({"jsonrpc": "2.0", "id": 1, "method": "computer.type", "params": {"wid": wid, "text": "A" * 100_000}})
    eventually(typed)
    caller.close()
    lattices.computer.type("z", wid=wid)
    eventually(lambda: typed().endswith("z"))
    assert len(typed()) < 100_000 and not apps.held


@pytest.mark.parametrize("text", [HARD, "ż" * 700_000], ids=["short", "long"])
def test_the_clipboard_is_read_and_written(apps, lattices, text):
    assert lattices.computer.clipboard().text == ""
    lattices.computer.clipboard(text)
    assert apps.clipboard() == text
    copy = ["xclip", "-selection", "clipboard"]
    subprocess.run(copy, input=text[::-1] + "!", text=True, env=apps.desktop.env, stderr=subprocess.DEVNULL, check=True)
    eventually(lambda: apps.clipboard().endswith("!"))
    assert lattices.computer.clipboard().text == text[::-1] + "!"
