import contextlib

import pytest
from rig.crew import Crew
from rig.repository import repository
from rig.tmux import screen, tmux


@pytest.fixture
def shop(home):
    return repository()


@pytest.fixture
def crew(shop):
    with contextlib.closing(Crew(shop)) as crew:
        yield crew
        print(*map(screen, tmux("list-panes", "-a", "-F", "#{pane_id}")), sep="\n")  # shown when a test has failed
