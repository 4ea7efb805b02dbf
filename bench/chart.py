"""The chart at the head of docs/performance.md: each headline target, and how far the page's figure is from it."""

import json
import math
import re
from html import escape
from importlib.resources import files
from typing import NamedTuple

#: By group: a bar's label, and what finds its row in the page's tables. Of several rows, the worst is drawn.
HEADLINES = {
    "Workspace": {
        "List 10 windows": r"List 10 windows.*MCP",
        "List 100 windows": r"List 100 windows.*MCP",
        "Place a window": r"Place one of \d+ windows",
        "1080p PNG": r"1080p PNG",
        "Launch a 4-pane session": r"Launch a 4-pane",
        "CLI call, whole process": r"`lattices windows list`",
        "MCP server's start": r"`lattices mcp`, start",
    },
    "Computer": {
        "Tree of a GTK app": r"Tree of (GNOME|Mousepad)",
        "Tree of Chromium": r"Tree of Chromium",
        "Press by label, calculator": r"Press by label, GNOME Calculator on a hidden",
        "Press by label, Chromium": r"Press by label, Chromium",
        "200 characters": r"200 characters",
        "200 characters as keys, until shown": r"… as key events, until",
        "OCR after a small change": r"OCR after",
    },
    "Browser": {
        "First page": r"First page, browser not running",
        "Open a page": r"Open a page",
        "Snapshot of a form": r"Whole snapshot of a form",
        "Snapshot of 2,000 rows": r"Whole snapshot of 2,000",
        "Snapshot of a long document": r"Whole snapshot of `",
        "First page of a snapshot": r"Its first page",
        "Click": r"Click$",
        "Fill": r"Fill$",
        "Form task": r"Form task",
        "Size of the table's snapshot": r"Its whole text",
    },
    "Agents": {
        "One hook event": r"One hook event",
        "Hook to Approve lit": r"Hook start to Approve lit",
        "Tap to decision": r"Tap to the hook",
    },
    "Voice and screen": {"First audio": r"First audio of a 40-word", "Palette's first paint": r"Palette: hotkey to"},
    "Footprint": {
        "MCP server's memory": r"MCP server's memory",
        "Daemon's memory": r"Daemon's memory$",
        "With Action": r"Daemon's and Action's memory",
        "Wakeups while idle": r"Wakeups of all three",
    },
}
_TOKENS = json.loads(files("lattices.core").joinpath("design/tokens.json").read_bytes())
_WIDTH, _ROW, _TOP = 880, 20, 72
#: Where the target's line stands, the pixels to a doubling, and the most doublings that are drawn on either side.
_LINE, _DOUBLING, _REACH = 450, 60, 3


class Bar(NamedTuple):
    #: How many times better than its target it is, or None for a count that is to be nought.
    margin: float | None
    met: bool
    figures: str


def _number(text):
    return float(re.search(r"\d[\d,]*\.?\d*", text)[0].replace(",", ""))


def _bar(ours, result, target, met):
    if target == "none":
        return Bar(None, met == "yes", f"{ours}; target none")
    figure = ours if target.endswith("MB") else result
    aim = 0.5 if target == "half" else _number(target)
    margin = _number(figure) / aim if "faster" in figure else aim / _number(figure)
    return Bar(margin, met == "yes", f"{figure}; target {target}")


def bars(page):
    """By group and label. A headline that no row with a target measures stops the run."""
    rows = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in page.splitlines() if line.startswith("| ")]
    judged = [row for row in rows if len(row) == 6 and row[5] in ("yes", "**no**")]

    def worst(label, pattern):
        found = [_bar(ours, *rest) for work, ours, _, *rest in judged if re.match(pattern, work)]
        if not found:
            raise SystemExit(f"No row of docs/performance.md measures {label!r}; see HEADLINES in {__file__}")
        return min(found, key=lambda each: (each.met, each.margin or 0))

    return {group: {label: worst(label, each) for label, each in inner.items()} for group, inner in HEADLINES.items()}


def _text(x, y, text, style):
    return f'<text x="{x}" y="{y}" class="{style}">{escape(text, quote=False)}</text>'


def _row(y, label, bar):
    yield _text(28, y, label, "ink")
    colour = "green" if bar.met else "red"
    if bar.margin is None:
        yield f'<circle cx="{_LINE}" cy="{y - 4}" r="5" class="{colour}"/>'
    else:
        length = max(3, round(_DOUBLING * min(_REACH, abs(math.log2(bar.margin)))))
        yield f'<rect x="{_LINE - length * (not bar.met)}" y="{y - 10}" width="{length}" height="12" class="{colour}"/>'
    yield _text(_LINE + _REACH * _DOUBLING + 20, y, bar.figures, "muted" if bar.met else "red")


def _axis(bottom):
    for step in range(-_REACH, _REACH + 1):
        x, label = _LINE + step * _DOUBLING, f"{2**step}×" if step > 0 else f"1/{2**-step}" if step else "target"
        colour = "line" if step else "ink"
        yield f'<rect x="{x}" y="{_TOP - 10}" width="1" height="{bottom - _TOP + 10}" class="{colour}"/>'
        yield _text(x, _TOP - 16, label, "muted middle")


def _palette(theme):
    return "".join(
        f".{name}{{fill:{_TOKENS[theme][name]}}}" for name in ("card", "line", "ink", "muted", "green", "red")
    )


def svg(page):
    """It has a ground of its own, so it is legible where the page's theme is not the system's."""
    groups, parts, y = bars(page), [], _TOP
    for group, inner in groups.items():
        parts.append(_text(16, y := y + 6, group, "ink bold"))
        for label, bar in inner.items():
            parts += _row(y := y + _ROW, label, bar)
        y += _ROW
    met = [bar.met for inner in groups.values() for bar in inner.values()]
    title = f"{sum(met)} of {len(met)} targets are met. A bar to the right is better than its target."
    style = f"text{{font:13px {_TOKENS['font']['text']}}}.bold{{font-weight:600}}.middle{{text-anchor:middle}}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y}" width="{_WIDTH}" role="img">',
        f"<title>{title}</title>",
        f"<style>{style}{_palette('light')}@media(prefers-color-scheme:dark){{{_palette('dark')}}}</style>",
        f'<rect width="{_WIDTH}" height="{y}" rx="9" class="card"/>',
        _text(16, 28, title, "ink bold"),
        *_axis(y - 12),
        *parts,
        "</svg>\n",
    ]
    return "\n".join(lines)
