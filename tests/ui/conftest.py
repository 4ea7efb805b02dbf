import pytest
from rig.blink import Onlooker


@pytest.fixture
def person(openbox):
    """The person at an Openbox desktop with no compositor. `person.composite()` starts one."""
    return Onlooker(openbox)
