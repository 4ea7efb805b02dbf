import contextlib

import pytest
from rig.clients import Socket


@pytest.fixture
def raw(lattices):
    lattices.daemon.status()
    with contextlib.closing(Socket()) as client:
        yield client
