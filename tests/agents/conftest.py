import pytest
from rig.harnesses import Claude, Codex


def _running(kind):
    harness = kind()
    yield harness
    harness.close()


@pytest.fixture
def codex(home):
    yield from _running(Codex)


@pytest.fixture
def claude(home):
    yield from _running(Claude)


@pytest.fixture(params=["codex", "claude"])
def harness(request):
    return request.getfixturevalue(request.param)
