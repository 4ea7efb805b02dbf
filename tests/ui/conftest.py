import pytest
from rig.blink import Onlooker


@pytest.fixture
def cues(home, monkeypatch):
    """Blink shows the HUD, backdrops and the like, as it does outside the tests."""
    monkeypatch.delenv("LATTICES_CUES")


@pytest.fixture
def person(openbox):
    """The person at an Openbox desktop with no compositor. `person.composite()` starts one."""
    return Onlooker(openbox)
