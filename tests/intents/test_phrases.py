import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rig.phrases import DESK, labelled, steps_of, understood

from lattices.core.phrases import Named, UnsureError, parse

WORDS = sorted({word for phrase, _ in labelled("tuning") for word in phrase.split()})


def test_every_phrase_that_was_tuned_on():
    assert [phrase for phrase, steps in labelled("tuning") if understood(phrase) != steps] == []


def test_nine_in_ten_of_the_phrases_kept_aside():
    """Only the count is shown, so that nobody tunes on them."""
    right = sum(understood(phrase) == steps for phrase, steps in labelled("held-out"))
    assert right >= 45


@pytest.mark.parametrize(
    "phrase",
    [
        *("kill api, no", "kill ap", "kill all sessions", "stop storefront later", "please don't search for cats"),
        *("terminal right", "put firefox on display 1", "move the mouse to slack on the left", "move slack up"),
        *("put this on the right and that on the left", "firefox left with slack below it", "maximize all windows"),
        *("lets write", "thank you", "all right", "take slack out", "hide the window on the left", ""),
        *("should I kill api", "stop running api", "kil api", "kill apo", "kill bill", "kill service"),
        *("slack to the light", "put tmux on the left", "is slack open", "why dont you not hide slack"),
        *("put the movie on the left", "maybe kill api"),
    ],
)
def test_what_could_be_misread_is_a_question(phrase):
    assert understood(phrase) is None


@pytest.mark.parametrize(
    ("loose", "plain"),
    [
        ("opne gmip on the secnod moniter", "open gimp on the second monitor"),
        ("put slak in teh botom lfet", "put slack in the bottom left"),
        ("slack topright", "slack top right"),
        ("find my curser", "find my cursor"),
        ("where has my pointer gone?", "find my cursor"),
        ("show me where slack is", "highlight slack"),
        ("are there any tmux sessions running", "list sessions"),
        ("how many windows have I got open at the moment", "list windows"),
        ("would you mind moving slack all the way to the left, thx", "slack left"),
        ("firefox left 2/3", "firefox left two thirds"),
        ("undo the last 3 moves", "undo 3"),
        ("put it back where it was", "undo"),
        ("kill the billing tmux session", "kill billing-service"),
    ],
)
def test_typos_questions_and_politeness_change_nothing(loose, plain):
    assert parse(loose, DESK) == parse(plain, DESK)


@pytest.mark.parametrize(
    "rival", [{"projects": [Named("/src/b", "old-billing")]}, {"apps": [Named("billing", "Billing")]}]
)
def test_part_of_a_name_ends_no_session_if_it_could_mean_something_else(rival):
    assert understood("kill billing", replace(DESK, **rival)) is None


def test_a_name_is_not_taken_for_a_typo():
    world = replace(DESK, projects=[Named("/src/centor", "centor")])
    assert understood("open centor", world) == steps_of("launch project=/src/centor")


@pytest.mark.parametrize("ending", ["", " from these windows", " with my open windows", " out of this"])
def test_a_new_layers_name_ends_where_its_windows_are_spoken_of(ending):
    assert understood(f"create a layer named “Tour of Spain”{ending}") == steps_of("create_layer name='Tour of Spain'")


def test_the_users_own_names_win_over_the_vocabulary():
    projects = [Named("/src/left-pad", "left-pad"), Named("/src/app", "desk")]
    world = replace(DESK, layers=[Named("focus", "focus")], projects=projects, presets=["reading"])
    assert understood("open left pad on the right", world) == steps_of("launch project=/src/left-pad position=right")
    assert understood("go to the focus layer", world) == steps_of("switch_layer layer=focus")
    assert understood("open desk", world) == steps_of("launch project=/src/app")
    assert understood("put slack in reading", world) == steps_of("tile_window wid=5 position=reading")


@given(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=30))
def test_any_words_give_a_question_or_steps_on_windows_that_exist(phrase):
    with contextlib.suppress(UnsureError):
        steps = parse(phrase, DESK)
        assert steps and all(each.slots.get("wid", 1) in range(1, 11) for each in steps)


def test_each_listed_example_asks_for_its_intent(lattices):
    for listed in lattices.intents.list().intents:
        assert [parse(each, DESK)[0].intent for each in listed.examples] == [listed.intent] * len(listed.examples)
