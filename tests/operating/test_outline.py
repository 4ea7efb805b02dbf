import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.clients import fails_with

from lattices.core.desktop.atspi.sheets import Place
from lattices.core.outline import Node, changes, one_labelled, page
from lattices.core.outline.changes import less_remade

TABLE = [Node("e0", "table", "Orders")] + [
    node
    for row in range(2000)
    for node in (
        Node(f"e{row}1", "row", depth=1),
        Node("", "cell", f"Order {row}.", depth=2),
        Node(f"e{row}2", "button", "Refund", depth=2),
    )
]


@given(st.lists(st.tuples(st.text(), st.text(max_size=3000)), max_size=30), st.integers(500, 5000))
def test_pages_fit_their_budget_and_hold_every_element_once(texts, budget):
    nodes = [Node(f"e{index}", "entry", *each) for index, each in enumerate(texts)]
    seen, offset = [], 0
    while offset is not None:
        text, _, offset = page(nodes, budget, offset)
        assert len(text.encode()) <= budget
        seen += re.findall(r"^\[(e\d+)]", text, re.MULTILINE)
    assert seen == [each.ref for each in nodes]


def test_a_cut_page_says_how_to_get_the_rest():
    first = page(TABLE, 1000)
    assert first.total == 6001
    assert f"{6001 - first.next_offset} more elements: call again with offset {first.next_offset}" in first.text


def test_find_brings_the_row_and_what_holds_it():
    assert page(TABLE, find="ORDER 77.").text.splitlines() == [
        '[e0] table "Orders"',
        " [e771] row",
        '  cell "Order 77."',
        '  [e772] button "Refund"',
    ]


def test_find_shows_the_part_of_a_long_text_that_matches():
    assert (
        "needle" in page([Node("e1", "textbox", value="hay " * 9000 + "needle" + " hay" * 9000)], 999, 0, "needle").text
    )


def test_changes_are_what_changed_came_and_went():
    before = [
        Node("e1", "checkbox", "Wrap", states=("checked",)),
        Node("", "text", "Ready"),
        Node("e2", "button", "Go"),
    ]
    after = [Node("e1", "checkbox", "Wrap"), Node("", "text", "Done"), Node("e2", "button", "Go", depth=3)]
    assert changes(before, after).splitlines() == [
        '~ [e1] checkbox "Wrap" (no longer checked)',
        '+ text "Done"',
        '- text "Ready"',
    ]
    assert changes(after, after) == ""
    assert len(changes([], TABLE, 500).encode()) <= 500


def test_a_label_is_matched_as_a_person_would_say_it_and_no_more_loosely():
    nodes = [Node("e1", "button", "Don’t Save"), Node("e2", "menuitem", "Save As…")]
    assert one_labelled(nodes, "save  as...").ref == "e2"
    assert one_labelled(nodes, "don't save").ref == "e1"
    with fails_with("element_not_found", "Save As…"):
        one_labelled(nodes, "Save")
    with fails_with("ambiguous_target") as caught:
        one_labelled(TABLE, "Refund")
    assert caught.value.candidates[0] == {"ref": "e02", "role": "button", "name": "Refund"}


def test_a_label_matches_typographic_dashes_and_quotes():
    nodes = [Node("e1", "button", "Use Excel 2007–365 Format"), Node("e2", "button", "“Q1–Q2” totals")]
    assert one_labelled(nodes, "use excel 2007-365 format").ref == "e1"
    assert one_labelled(nodes, '"Q1-Q2" totals').ref == "e2"


def test_what_was_only_made_anew_is_no_change():
    before = [Node("e1", "toolbar", "Styles"), Node("e2", "cell", "A1", "3")]
    after = [Node("e3", "toolbar", "Styles"), Node("e4", "cell", "A1", "4")]
    assert changes(*less_remade(before, after)) == '+ [e4] cell "A1" = "4"\n- [e2] cell "A1" = "3"'


@pytest.mark.parametrize(("name", "place"), [("A1", (0, 0)), ("Z9", (8, 25)), ("XFD1048576", (1048575, 16383))])
def test_a_cell_has_its_address(name, place):
    assert Place.named(name.lower()) == place and str(Place(*place)) == name
    assert not Place.named(f"{name}x") and not Place.named("A0")
