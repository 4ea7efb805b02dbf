"""Every test gets a home, a daemon and a tmux socket of its own, and an environment with no display and no agent."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import hypothesis
import pytest
from rig.clients import cli
from rig.desktop import Desktop

import lattices as sdk

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")

_KEPT = ("PATH", "CI", "PYTEST_", "UV_", "PIP_", "SSL_", "HF_", "NODE_")


@pytest.fixture
def home(monkeypatch):
    """The Lattices home. Its parent is HOME. Both are short, since sockets live there."""
    user = Path(tempfile.mkdtemp(prefix="lat-", dir="/tmp"))
    for name in [each for each in os.environ if not each.startswith(_KEPT)]:
        monkeypatch.delenv(name)
    home = user / ".lattices"
    own = {"HOME": user, "LATTICES_HOME": home, "TMUX_TMPDIR": user, "XDG_RUNTIME_DIR": user}
    for name, value in (own | {"SHELL": "/bin/bash", "LANG": "C.UTF-8", "GSETTINGS_BACKEND": "keyfile"}).items():
        monkeypatch.setenv(name, str(value))
    env = dict(os.environ)
    yield home
    log = "".join(each.read_text() for each in home.glob("log/*.log"))
    if (home / "run").is_dir():
        cli("daemon", "stop", "--all", env=env | {"LATTICES_AGENT": ""})
    for socket in user.glob("tmux-*/*"):
        subprocess.run(["tmux", "-S", socket, "kill-server"], capture_output=True, check=False)
    shutil.rmtree(user, ignore_errors=True)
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
def anyio_backend():
    return "asyncio"
