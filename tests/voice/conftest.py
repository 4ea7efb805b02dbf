import contextlib

import pytest
from rig.audio import SoundServer


@pytest.fixture
def sound(home):
    with contextlib.closing(SoundServer(home.parent)) as server:
        yield server
