import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.clients import fails_with

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.x11.work_area import work_area
from lattices.core.domains.layout.grids import cells, row_lengths
from lattices.core.domains.windows.placement import NAMES, frame_in, parse

AREA = Rect(0, 0, 1200, 600)
areas = st.builds(
    Rect, st.integers(-4000, 4000), st.integers(-4000, 4000), st.integers(300, 8000), st.integers(300, 8000)
)


def assert_tiles(frames, area):
    assert sum(each.area for each in frames) == area.area
    assert all(each & area == each for each in frames)
    assert not any((one & other).area for one, other in itertools.combinations(frames, 2))


@pytest.mark.parametrize(
    ("placement", "frame"),
    [
        (" Top_Right ", (600, 0, 600, 300)),
        ("bottom center third", (400, 300, 400, 300)),
        ("center", (120, 60, 960, 480)),
        ("max", (0, 0, 1200, 600)),
        ("left-half", (0, 0, 600, 600)),
        ("lower-third", (0, 400, 1200, 200)),
        ("third-fourth", (600, 0, 300, 600)),
        ("bottom-last-fourth", (900, 300, 300, 300)),
        ("right-quarter", (900, 0, 300, 600)),
        ("bottom-quarter", (0, 450, 1200, 150)),
        ("grid:5x3:2,1", (480, 200, 240, 200)),
        ("5x3:3,2", (480, 200, 240, 200)),
        ("4x2:3,2-2,1", (300, 0, 600, 600)),
        ("grid:3.6", (800, 200, 400, 200)),
        ({"kind": "named", "value": "2x1:2,1"}, (600, 0, 600, 600)),
        ({"kind": "grid", "columns": 4, "rows": 2, "column": 1, "row": 1, "columnSpan": 2}, (300, 300, 600, 300)),
        ({"kind": "fractions", "x": 0.25, "y": 0, "w": 0.75005, "h": 1}, (300, 0, 900, 600)),
        ({"kind": "frame", "x": -5, "y": 6, "w": 70.0, "h": 80}, (-5, 6, 70, 80)),
    ],
    ids=str,
)
def test_forms(placement, frame):
    assert frame_in(AREA, parse(placement, {})) == Rect(*frame)


def test_there_are_38_names():
    assert len(NAMES) == 38


@pytest.mark.parametrize(
    "placement",
    [
        *("", "lft", "3x2:0,0", "grid:3x2:3,0", "0x0:1,1", "grid:2.5", "grid:2.0", "grid:0.1", "999x1:1,1"),
        {},
        {"kind": "fractions", "x": 0.5, "y": 0, "w": 0.6, "h": 1},
        {"kind": "fractions", "x": 0, "y": 0, "w": 0, "h": 1},
        {"kind": "fractions", "x": "nan", "y": 0, "w": 1, "h": 1},
        {"kind": "grid", "columns": 2, "rows": 2, "column": 1, "row": 0, "columnSpan": 2},
        {"kind": "frame", "x": 0, "y": 0, "w": 10**9, "h": 1},
    ],
    ids=str,
)
def test_out_of_range_is_an_error(placement):
    with fails_with("invalid_placement"):
        parse(placement, {})


@given(areas, st.integers(1, 9), st.integers(1, 9))
def test_a_grids_cells_leave_no_gap_or_overlap(area, columns, rows):
    names = [f"grid:{columns}x{rows}:{column},{row}" for column in range(columns) for row in range(rows)]
    assert_tiles([frame_in(area, parse(name, {})) for name in names], area)


@given(areas, st.integers(1, 60), st.sampled_from(["balanced", "mosaic"]))
def test_a_distribution_leaves_no_gap_or_overlap(area, count, strategy):
    frames = cells(count, area, strategy)
    assert len(frames) == count
    assert_tiles(frames, area)


def test_windows_per_row():
    rows = ["1", "2", "3", "22", "32", "33", "43", "44", "333", "55", "443", "444"]
    assert ["".join(map(str, row_lengths(count))) for count in range(1, 13)] == rows


def test_a_panel_on_an_inner_edge_takes_nothing_from_the_monitor_beside_it():
    left, right, screen = Rect(0, 0, 1000, 800), Rect(1000, 0, 1000, 800), Rect(0, 0, 2000, 800)
    strut = [1040, 0, 0, 0, 0, 799, 0, 0, 0, 0, 0, 0]
    assert (work_area(left, screen, [strut]), work_area(right, screen, [strut])) == (left, Rect(1040, 0, 960, 800))
