import contextlib

import pytest
from rig.audio import SoundServer
from rig.launchpad import Jack


@pytest.fixture
def jack(home):
    """Ask for it before `lattices`. Each test has its own, since a client that ends badly stalls a server."""
    with contextlib.closing(Jack()) as server, server.lent():
        yield server


@pytest.fixture
def sound(home):
    """Ask for it before `lattices`."""
    with contextlib.closing(SoundServer(home.parent)) as server:
        yield server
