import re

from rig.clients import LATTICES
from rig.hooks import next_request
from rig.tmux import screen, tmux
from rig.waiting import eventually


def test_a_terminal_sees_that_a_slow_call_goes_on_and_then_only_its_result(lattices):
    lattices.daemon.status()
    tmux("new-session", "-d", "-s", "slow", f"{LATTICES} agents ask nightly deploy; echo ended; cat")
    eventually(lambda: re.search(r"\d s…", screen("slow:")))
    lattices.agents.approve(next_request(lattices).id)
    eventually(lambda: "ended" in screen("slow:"))
    assert "…" not in screen("slow:")
