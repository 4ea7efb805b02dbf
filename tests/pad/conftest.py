import contextlib

import pytest
from rig.audio import SoundServer
from rig.launchpad import Jack


@pytest.fixture(scope="module")
def jack_server():
    with contextlib.closing(Jack()) as server:
        yield server


@pytest.fixture
def jack(jack_server, home):
    """Ask for it before `lattices`."""
    with jack_server.lent():
        yield jack_server


@pytest.fixture
def sound(home):
    """Ask for it before `lattices`."""
    with contextlib.closing(SoundServer(home.parent)) as server:
        yield server
