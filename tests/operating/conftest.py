import pytest
from rig.apps import Apps


@pytest.fixture
def apps(openbox):
    """Opens apps on the person's desktop."""
    return Apps(openbox)
