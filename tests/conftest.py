"""Every test gets a home, a daemon and a tmux socket of its own, and an environment with no display and no agent."""

import hypothesis
import pytest
from rig.desktop import Desktop
from rig.sandbox import sandbox

import lattices as sdk

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def home(monkeypatch):
    with sandbox() as home:
        yield home
        monkeypatch.undo()
        log = "".join(each.read_text() for each in home.glob("log/*.log"))
    assert "Traceback" not in log, log


@pytest.fixture
def lattices(home):
    """The SDK, as the person."""
    with sdk.connect() as client:
        yield client


@pytest.fixture
def agent(home):
    """The SDK, as an agent."""
    with sdk.connect(agent="tester") as client:
        yield client


@pytest.fixture
def start_desktop(home, monkeypatch):
    """Starts the person's desktop."""
    started = []

    def start(manager="openbox", **options):
        started.append(Desktop(home.parent, manager, **options))
        monkeypatch.setenv("DISPLAY", started[-1].display)
        return started[-1]

    yield start
    for desktop in started:
        desktop.close()


@pytest.fixture(params=["openbox", "i3"])
def manager(request):
    return request.param


@pytest.fixture
def desktop(start_desktop, manager):
    """The behaviour suite's desktop: a test that asks for it runs on every window manager."""
    return start_desktop(manager)


@pytest.fixture
def openbox(start_desktop):
    return start_desktop("openbox")


@pytest.fixture
def bus(openbox, monkeypatch):
    """A session bus for the person's desktop, which starts no service by itself."""
    folder = openbox.env["HOME"]
    policy = '<policy context="default"><allow own="*"/><allow send_type="*"/><allow receive_type="*"/></policy>'
    with open(f"{folder}/bus.conf", "w") as config:
        config.write(f"<busconfig><listen>unix:path={folder}/bus</listen>{policy}</busconfig>")
    address = openbox.start("dbus-daemon", f"--config-file={folder}/bus.conf", "--print-address").stdout.readline()
    openbox.env["DBUS_SESSION_BUS_ADDRESS"] = address.strip()
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address.strip())
    return address.strip()


@pytest.fixture
def anyio_backend():
    return "asyncio"
