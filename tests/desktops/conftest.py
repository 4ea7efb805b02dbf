"""The behaviour suite: every test here that asks for `desktop` runs on each of these, all real."""

import pytest
from rig.sway import Sway
from rig.x11_session import I3, Openbox

RIGS = {
    "openbox": Openbox,
    "i3": I3,
    "sway": Sway,
}


@pytest.fixture(scope="session", params=RIGS)
def compositor(request):
    started = RIGS[request.param]()
    yield started
    started.close()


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
    compositor.clear()
