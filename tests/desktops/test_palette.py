import subprocess

from rig.blink import Onlooker
from rig.fingers import fingers_on
from rig.waiting import eventually


def opened(desktop, title):
    """Its frame, once it has the keyboard."""
    if desktop.wayland:
        asking = {"args": ["xdotool", "getwindowfocus", "getwindowname"], "env": desktop.env, "capture_output": True}
        eventually(lambda: subprocess.run(**asking, text=True, check=False).stdout.strip() == title)
        return eventually(lambda: (seen := desktop.windows().get(title)) and seen.focused and seen.frame)
    person = Onlooker(desktop._x)
    return eventually(lambda: person.keyboard_is_in() == title and person.frame(title))


def test_the_palette_and_the_map_by_real_keys_and_a_real_pointer(desktop, lattices, request):
    request.addfinalizer(lambda: lattices.helpers.stop("blink"))
    beta, alpha = desktop.open_window("beta"), desktop.open_window("alpha")
    first, second = desktop.work_areas()
    lattices.windows.place(title="beta", placement="left", display=0)
    lattices.windows.place(title="alpha", placement="center", display=0)
    lattices.windows.focus(title="alpha")
    lattices.hotkeys.enable()
    with fingers_on(desktop.env) as fingers:
        fingers.press("ctrl+alt+space")
        opened(desktop, "Lattices palette")
        fingers.type("tile right")
        fingers.press("enter")
        eventually(lambda: alpha.seen.frame.x == first.x + first.w // 2 and alpha.report["active"])
        fingers.type("back")
        eventually(lambda: alpha.report["text"] == "back")

        fingers.press("ctrl+alt+space")
        opened(desktop, "Lattices palette")
        fingers.type("beta")
        fingers.press("enter")
        eventually(lambda: beta.seen.focused and beta.report["active"])

        fingers.press("ctrl+alt+m")
        opened(desktop, "Lattices map")
        fingers.press("m")
        eventually(lambda: beta.seen.frame.w == first.w)
        card = opened(desktop, "Lattices map")
        fingers.move(card.x + card.w // 5, card.y + card.h // 2 - 10)
        with fingers.holding(button="left"):
            for x in (card.w // 3, card.w // 2, card.w - 22):
                fingers.move(card.x + x, card.y + card.h // 2 - 10)
        eventually(lambda: beta.seen.frame.x == second.x + second.w // 2)
        fingers.type("spair")
        fingers.press("enter")
        eventually(lambda: [(each.id, len(each.wids)) for each in lattices.layers.list().layers] == [("pair", 2)])
        fingers.press("escape")
        eventually(lambda: not lattices.palette.status().map)
