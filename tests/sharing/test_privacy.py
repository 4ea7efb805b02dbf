import asyncio
import threading

import pytest
from dbus_fast import Message
from dbus_fast.aio import MessageBus
from PIL import Image
from rig.clients import fails_with
from rig.waiting import eventually
from Xlib import X

RED, BLUE = (255, 0, 0), (0, 0, 255)


def colours(picture):
    return {colour for _, colour in Image.open(picture.path).convert("RGB").getcolors(1 << 24)}


def looks_at(client, wid):
    return [
        lambda: client.capture.screenshot(wid=wid),
        lambda: client.windows.preview(wid),
        lambda: client.capture.record(wid=wid),
        lambda: client.computer.observe(wid=wid, mode="ocr"),
        lambda: client.computer.click(wid=wid, x=300, y=300),
    ]


@pytest.mark.parametrize(
    ("title", "app", "code"),
    [("Vault", "KeePassXC", "app_denied"), ("Lattices Pad - Chromium", "App", "window_denied")],
)
def test_agents_are_kept_from_a_window_and_the_person_is_not(openbox, lattices, agent, title, app, code):
    window = openbox.open_window(title, app, colour=0xFF0000)
    for look in looks_at(agent, window.wid):
        with fails_with(code):
            look()
    assert RED not in colours(agent.capture.screenshot(display=0))
    assert RED not in colours(agent.capture.screenshot(region={"x": 250, "y": 200, "w": 100, "h": 100}))
    assert RED in colours(lattices.capture.screenshot(display=0))
    assert RED in colours(lattices.capture.screenshot(wid=window.wid))


def test_a_denied_apps_title_is_the_persons_alone(openbox, lattices, agent):
    vault = openbox.open_window("Bank login", "KeePassXC")
    openbox.open_window("Notes")
    assert [each.title for each in lattices.windows.list().windows] == ["Notes", "Bank login"]
    assert [each.title for each in agent.windows.list().windows] == ["Notes", ""]
    assert not agent.windows.search("bank").windows
    with fails_with("window_not_found") as caught:
        agent.windows.get(title="Bank l")
    told = [caught.value.candidates, agent.windows.place(vault.wid, "left"), agent.windows.get(vault.wid)]
    assert "Bank" not in repr([*told, agent.desktop.map(), agent.search.query("keepass")])


def test_a_denied_apps_menu_is_blanked_beyond_its_frame(openbox, lattices, agent):
    openbox.open_window("Vault", "KeePassXC")
    menu = openbox.root.create_window(
        900, 600, 200, 100, 0, X.CopyFromParent, background_pixel=0xFF0000, override_redirect=True
    )
    menu.map()
    openbox.sync()
    eventually(lambda: RED in colours(lattices.capture.screenshot(display=0)))
    assert RED not in colours(agent.capture.screenshot(display=0))
    lattices.settings.set("computer.deniedApps", [])
    assert RED in colours(agent.capture.screenshot(display=0))


def test_a_window_in_front_of_a_denied_one_still_shows(openbox, agent):
    openbox.open_window(app="Bitwarden", frame=(100, 100, 800, 600), colour=0xFF0000)
    openbox.open_window(frame=(300, 300, 200, 100), colour=0x0000FF)
    seen = colours(agent.capture.screenshot(display=0))
    assert BLUE in seen and RED not in seen


def test_no_picture_of_an_area_while_a_compositors_overview_may_show_a_denied_app(openbox, lattices, agent):
    openbox.open_window(app="KeePassXC")
    shell = openbox.open_window()
    assert shell.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess
    assert agent.capture.screenshot(display=0).width == 1920
    shell.set_selection_owner(openbox.atom("_NET_WM_CM_S0"), X.CurrentTime)
    openbox.x.sync()
    with fails_with("app_denied", "overview"):
        agent.capture.screenshot(display=0)
    assert lattices.capture.screenshot(display=0).width == 1920
    openbox.x.ungrab_keyboard(X.CurrentTime)
    openbox.x.sync()
    assert agent.capture.screenshot(display=0).width == 1920


def test_the_person_chooses_the_denied_apps(openbox, lattices, agent):
    window = openbox.open_window(app="Thunderbird")
    agent.capture.screenshot(wid=window.wid)
    with fails_with("person_only"):
        agent.settings.set("computer.deniedApps", [])
    lattices.settings.set("computer.deniedApps", ["thunder*"])
    with fails_with("app_denied", "Thunderbird"):
        agent.capture.screenshot(wid=window.wid)


def error_of(look):
    try:
        look()
    except Exception as error:
        return error.code
    return None


def test_a_locked_screen_stops_the_persons_desktop_and_no_hidden_one(desktop, agent):
    window = desktop.open_window()
    agent.desktop.open("own")
    agent.capture.screenshot(wid=window.wid)
    locker = desktop.start("i3lock", "--nofork")
    eventually(lambda: error_of(lambda: agent.windows.preview(window.wid)) == "screen_locked")
    for look in [*looks_at(agent, window.wid), lambda: agent.capture.screenshot(display=0)]:
        with fails_with("screen_locked"):
            look()
    assert agent.capture.screenshot(desktop="own").width == 1920
    locker.terminate()
    eventually(lambda: not error_of(lambda: agent.windows.preview(window.wid)))


def test_an_overlay_that_takes_no_keys_is_no_lock(openbox, agent):
    openbox.root.create_window(0, 0, 1920, 1080, 0, 0, override_redirect=True).map()
    openbox.x.sync()
    assert agent.capture.screenshot(display=0).width == 1920


def test_an_open_menu_above_a_compositors_backdrop_is_no_lock(openbox, agent):
    openbox.root.create_window(0, 0, 1920, 1080, 0, 0, override_redirect=True).map()
    window = openbox.open_window()
    for each in openbox.root.query_tree().children:
        if each.get_geometry().width == 1920:
            each.configure(stack_mode=X.Below)
    assert window.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess
    assert agent.capture.screenshot(display=0).width == 1920


@pytest.mark.anyio
async def test_a_shell_that_locks_by_itself_is_heard_over_the_bus(openbox, bus, agent):
    locked = threading.Event()
    shell = await MessageBus(bus).connect()
    shell.add_message_handler(
        lambda m: m.member == "GetActive" and Message.new_method_return(m, "b", [locked.is_set()])
    )
    await shell.request_name("org.gnome.ScreenSaver")

    async def becomes(code):
        changed = ("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver", "ActiveChanged", "b", [locked.is_set()])
        await shell.send(Message.new_signal(*changed))
        await asyncio.to_thread(eventually, lambda: error_of(agent.capture.screenshot) == code)

    await becomes(None)
    locked.set()
    await becomes("screen_locked")
    locked.clear()
    await becomes(None)
    shell.disconnect()
