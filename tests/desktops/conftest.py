"""The behaviour suite: every test here that asks for `desktop` runs on each of these, all real."""

import os

import pytest
from rig.gnome import Gnome
from rig.hyprland import Hyprland, HyprlandWithConf
from rig.kde import Kde
from rig.sway import Sway
from rig.x11_session import I3, Openbox

RIGS = {
    "openbox": Openbox,
    "i3": I3,
    "sway": Sway,
    "gnome": Gnome,
    "kde": Kde,
}
# Hyprland needs a graphics device of its own, as in a virtual machine. Where it has one, this adds it.
if os.environ.get("TEST_HYPRLAND"):
    RIGS |= {"hyprland-lua": Hyprland, "hyprland-conf": HyprlandWithConf}


def pytest_generate_tests(metafunc):
    """A test that asks for `wayland` leaves X11 out."""
    if "compositor" in metafunc.fixturenames:
        names = [name for name, rig in RIGS.items() if rig.wayland or "wayland" not in metafunc.fixturenames]
        if only := metafunc.definition.get_closest_marker("only_on"):
            names = [name for name in names if name in only.args]
        metafunc.parametrize("compositor", names, indirect=True)


@pytest.fixture(scope="package")
def running():
    """Each desktop is started once, and idles between its tests."""
    started = {}
    yield started
    for each in started.values():
        each.close()


@pytest.fixture
def compositor(request, running):
    if request.param not in running:
        running[request.param] = RIGS[request.param]()
    return running[request.param]


@pytest.fixture
def enter(home, monkeypatch):
    """Gives this test's clients the variables of a session."""

    def enter(compositor):
        for name, value in compositor.env.items():
            if name not in ("HOME", "PATH"):
                monkeypatch.setenv(name, value)
        compositor.welcome()

    return enter


@pytest.fixture
def desktop(compositor, enter):
    enter(compositor)
    yield compositor
    try:
        compositor.clear()
    except BaseException:
        compositor.restart()  # so that one that has died does not fail the tests that follow
        raise


@pytest.fixture
def wayland(desktop):
    return desktop
