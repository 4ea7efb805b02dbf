"""What is decided without a device, on an exact clock."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lattices.core.agents.frame import GLYPHS, OFF, draw
from lattices.core.agents.models import AgentInfo
from lattices.core.pad import documents, manifests
from lattices.core.pad.catalogue import BUILT_IN
from lattices.core.pad.experiences import Show
from lattices.core.pad.fingers import Address, Fingers
from lattices.core.pad.lights import Layout
from lattices.core.pad.midi.messages import Candidate, Search
from lattices.core.pad.midi.ports import choose, survey
from lattices.core.pad.presses import SETTLE, Promises
from lattices.core.pad.profiles import Profile
from lattices.core.pad.view import SPARE_BOTTOM, SPARE_TOP, OnStage, PadView, Press, SpareLight

PROFILES = [documents.read(each, Profile) for each in BUILT_IN.iterdir()]
DOWN, UP = [0xB0, 91, 127], [0xB0, 91, 0]


def asking(agent, request):
    view = PadView.dark()
    view.top[0], view.agent, view.request = "action:approve:enabled", agent, request
    return view


def test_a_key_goes_dark_between_two_requests_unless_the_person_chose_the_second():
    promises = Promises()
    assert promises.keep(asking("a", "r1"), 1, 10) == (asking("a", "r1").top, None)
    assert (promises.holds("approve", 0), promises.holds("approve", 1), promises.holds("reject", 1)) == (0, 1, 0)
    assert promises.keep(asking("a", "r2"), 2, 11) == ([OFF] * 8, 11 + SETTLE)
    assert not promises.holds("approve", 2)
    assert promises.keep(asking("a", "r2"), 3, 11 + SETTLE)[0][0] != OFF
    assert (promises.holds("approve", 2), promises.holds("approve", 3)) == (False, True)
    promises.chosen = "b"
    assert promises.keep(asking("b", "r3"), 4, 12)[0][0] != OFF
    assert promises.keep(asking("a", "r2"), 5, 13)[0][0] == OFF


@pytest.mark.parametrize("kind", ["demo", "show", "test"])
def test_a_key_goes_dark_between_an_experience_and_the_request_that_ends_it(kind):
    promises = Promises()
    promises.keep(PadView.dark(OnStage(kind=kind, title="", heading="")), 1, 10)
    assert promises.keep(asking("a", "r1"), 2, 11) == ([OFF] * 8, 11 + SETTLE)
    assert promises.keep(asking("a", "r1"), 3, 11 + SETTLE)[0][0] != OFF
    assert (promises.holds("approve", 2), promises.holds("approve", 3)) == (False, True)


def test_only_a_fresh_press_counts():
    fingers, key = Fingers(), Address(0xB0, 91)
    assert [fingers.press_in(DOWN, now) for now in (0, 5, 10)] == [key, None, None]
    chatter = [fingers.press_in(each, 20 + step / 20) for step in range(100) for each in (UP, DOWN)]
    assert chatter.count(key) == 1
    fingers.press_in(UP, 30)
    fingers.sent(bytes([0xB0, 91, 21]), 40)
    assert (fingers.press_in([0xB0, 91, 21], 40.01), fingers.press_in(DOWN, 40.02)) == (None, key)
    # The light goes out under the finger, with the very message that the release then sends.
    fingers.sent(UP, 40.03)
    after = [(UP, 40.1), ([0xB0, 91, 21], 40.2), (DOWN, 41), (UP, 41.1)]
    assert [fingers.press_in(*each) for each in after] == [None, None, key, None]
    fingers.sent([0xB0, 91, 21], 42)
    assert fingers.press_in([0xB0, 91, 21], 49) is None
    assert [
        fingers.press_in(each, 50 + at) for at, each in enumerate([[0x90, 11, 9], [0x80, 11, 9], [0x90, 11, 9]])
    ] == [
        (0x90, 11),
        None,
        (0x90, 11),
    ]


@pytest.mark.parametrize(
    ("model", "ports", "chosen"),
    [
        ("pro-mk1", ["Live Port", "Standalone Port", "MIDI Port"], 1),
        ("pro-mk1", ["MIDI 1", "MIDI 2", "MIDI 3"], 1),
        ("pro-mk3", ["LPProMK3 MIDI", "LPProMK3 DIN", "LPProMK3 DAW"], 0),
        ("pro-mk3", ["MIDI 1", "MIDI 2", "MIDI 3"], 0),
        ("mini-mk3", ["LPMiniMK3 DA", "LPMiniMK3 MI"], 1),
        ("mini-mk3", ["MIDI 1", "MIDI 2"], 1),
        ("x", ["LPX DAW In", "LPX MIDI In"], 1),
        ("x", ["MIDI 1", "MIDI 2"], 1),
    ],
)
def test_each_model_is_known_by_the_names_that_alsa_gives_it(model, ports, chosen):
    device = "Launchpad " + model.replace("-mk1", "").title().replace("-Mk3", " MK3")
    names = [f"{device}:{device} {port} 24:{number}" for number, port in enumerate(ports)]
    candidates = [Candidate(each.id, each.ports.input, each.ports.output, [], [], 0) for each in PROFILES]
    listed = ["Midi Through:Midi Through Port-0 14:0", *names]
    match = choose(survey(Search("alsa", candidates), listed, listed))
    assert (match.profile, match.inputs, match.outputs) == (f"novation/launchpad/{model}", *[[names[chosen]]] * 2)


@given(st.sampled_from([each for each in GLYPHS if each]), st.integers(0, 7))
def test_no_spare_pad_is_ever_lit_for_an_agent(state, slot):
    actions = ["approve", "reject", "retry", "stop"]
    frame = draw([AgentInfo("a:b", "a", "b", "b", state, 0, slot, "cyan", True, False, actions, [])], overflow=True)
    assert {*(frame.top[x] for x in SPARE_TOP.values()), *(frame.grid[7][x] for x in SPARE_BOTTOM.values())} == {OFF}


def test_a_device_that_uses_a_spare_key_keeps_it_for_the_agents():
    fields = json.loads((BUILT_IN / "novation-launchpad-x.json").read_text())
    fields["surface"]["actions"]["approve"]["number"] = 93
    layout, view = Layout(msgspec.convert(fields, Profile)), asking("a", "r1")
    keys = ("top3", "cc93", "note93", "cc93@1", "cc89", "note44", "cc44", "cc80")
    view.add_spare([SpareLight(key, key, "idle") for key in keys])
    assert layout.meaning(Address(0xB0, 93), view) == Press("approve", "a", "r1")
    lit = {str(address): token for address, token in layout.tokens(view).items() if token != OFF}
    assert lit == {"cc93": "action:approve:enabled", "cc80": "idle"}


@given(st.integers(0, 11_999))
def test_a_show_is_where_the_clock_says_however_late_it_is_asked(ms):
    show, cue = SHOW, ms // 125
    assert show.view((ms + 0.5) / 1000).playing.at_ms == 125 * cue
    assert show.next_change((ms + 0.5) / 1000) == 0.125 * (cue + 1)


SHOW = Show(documents.read(manifests.BUILT_IN / "show.json", manifests.PerformanceManifest), None)
