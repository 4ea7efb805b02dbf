"""Expectations, batches, and replaying a run."""

import contextlib
import functools
import time
from operator import is_not
from typing import Annotated, Any, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, job, verb
from lattices.core.api.batches import Batch, Played, Steps
from lattices.core.api.models import RARE
from lattices.core.api.router import Router
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Window
from lattices.core.domains.computer.operator import Operator
from lattices.core.domains.computer.spots import Label, Spot, name_cell
from lattices.core.domains.computer.views import Site, Views, no_tree
from lattices.core.domains.runs.store import Runs, Step
from lattices.core.outline import Node, labelled, line, nearest_labels

_OWN = ("click", "type", "press", "drag", "scroll", "aim", "verify", "observe", "resolve", "caption", "clipboard")
_STEPS = {name: f"computer.{name}" for name in _OWN} | {
    "focus": "windows.focus",
    "place": "windows.place",
    "open": "apps.open",
    "note": "drive_note",
    "act": "act_execute",
}
#: Between looks while waiting, since another window may come to be the one that is meant.
_LOOK_AGAIN = 0.2


class Expectation(Model):
    contains: str | None
    not_contains: str | None
    label: str | None
    mode: Literal["ax", "ocr"] | None


class Verdict(Model):
    """`evidence` is the line that decided it."""

    verified: bool
    evidence: str

    def __str__(self) -> str:
        return f"{'Verified' if self.verified else 'Not verified'}: {self.evidence}"


@job
async def judge(views: Views, site: Site, expected: Expectation, seconds: float) -> Verdict:
    """After a miss, it returns only when the window has stirred or the time is up."""
    deadline = time.monotonic() + seconds
    async with views.open(site) as view:
        tree = view.tree if expected.mode != "ocr" else None
        if not tree and expected.mode == "ax":
            raise no_tree(site.window)
        if tree:
            if expected.label and tree.mirror.toolkit.office:
                name_cell(await view.look(trusting=True), expected.label)
            look = await view.look(whole=True)
            verdict = _judged(look.nodes, expected)
    if tree:
        if not verdict.verified:
            await tree.mirror.pulse.after(look.events, deadline)
        return verdict
    async with (await view.input()).drawing(site.window) as drawn:
        count = drawn.count
        async with views.open(site) as view:
            verdict = _judged(await view.read(), expected)
        if not verdict.verified:
            await drawn.after(count, deadline)
    return verdict


def _judged(nodes: list[Node], expected: Expectation) -> Verdict:
    among = labelled(nodes, expected.label) if expected.label else nodes
    if not among and expected.label:
        return Verdict(False, f"Nothing is labelled {expected.label!r}.{_nearest(nodes, expected.label)}")

    def holding(text: str) -> str | None:
        sought = text.casefold()
        for each in among:
            at = each.value.casefold().find(sought)
            if at >= 0 or (sought in each.states if expected.label else sought in each.name.casefold()):
                return line(each, 200, at)
        return None

    if expected.not_contains and (unwanted := holding(expected.not_contains)):
        return Verdict(False, f"{expected.not_contains!r} is still there: {unwanted}")
    if not expected.contains:
        return Verdict(True, line(among[0], 200) if expected.label else f"{expected.not_contains!r} is not there.")
    if wanted := holding(expected.contains):
        return Verdict(True, wanted)
    instead = f" It is {line(among[0], 200)}" if expected.label else _nearest(nodes, expected.contains)
    return Verdict(False, f"{expected.contains!r} is not there.{instead}")


def _nearest(nodes: list[Node], text: str) -> str:
    near = [each for each in nodes if each.value][:3] + nearest_labels(nodes, text)[:2]
    return f" There is: {'; '.join(line(each, 80) for each in near)}" if near else ""


@job
async def looked_at(views: Views, seat: Seat) -> list[Window]:
    return views.windows(seat)


async def _has_closed(operator: Operator) -> bool:
    """Of a window that is not there. A name that never fitted one is a slip, and must not pass for a success."""
    target, guard = operator.target, operator.guard
    if target.wid is not None:
        return True
    known = await operator.action.run(looked_at, guard.desk.seat)
    return any(target.fits(each) and not guard.privacy.private.covers(each) for each in known)


@verb("computer.verify", backend="action", positional=("contains",))
async def verify(
    operator: Operator,
    contains: Label | None = None,
    not_contains: Label | None = None,
    label: Label | None = None,
    mode: Annotated[Literal["ax", "ocr"], RARE] | None = None,
    timeout: Annotated[float, msgspec.Meta(ge=0, le=120)] = 0,
) -> Verdict:
    """Check, or wait until, a window shows some text or no longer does.

    contains: Text to find.
    not_contains: Text that must be gone.
    mode: By default the tree, or OCR where there is none.
    label: Look only at this element's value and states.
    timeout: Seconds to wait.

    $ lattices computer verify 42 --app calculator --timeout 5
    $ lattices computer verify checked --label "Gift wrap" --app chromium
    """
    if not (contains or not_contains or label):
        raise LatticesError("invalid_params", "Nothing is expected.", "Give contains, notContains or label.")
    desk, deadline = operator.guard.desk, time.monotonic() + timeout
    expected = Expectation(contains, not_contains, label, mode)
    while True:
        left = max(0, deadline - time.monotonic())
        desk.scene = seen = await desk.system.scene()
        try:
            await operator.guard.see(window := await operator.window(Spot()))
            verdict = await operator.action.run(judge, operator.site(window), expected, min(left, _LOOK_AGAIN))
            if verdict.verified or not left:
                return verdict
        except LatticesError as error:
            if error.code != "window_not_found":
                raise
            if not_contains and not contains and await _has_closed(operator):
                return Verdict(True, f"{not_contains!r} is gone with its window. {error.message}")
            if not left:
                raise
            await desk.system.until(functools.partial(is_not, seen), min(left, _LOOK_AGAIN))


def _replayed(trace: list[Step]) -> list[dict[str, Any]]:
    """Each step that worked, after a wait for its element, since a replay is quicker than the run was."""
    steps: list[dict[str, Any]] = []
    for number, step in enumerate(trace, 1):
        if step.error or step.verb not in _STEPS.values():
            continue
        if step.withheld:
            message = f"Step {number} of that run kept its {step.withheld[0]} secret, so none was replayed."
            raise LatticesError("not_replayable", message, "Copy the steps from runs.get, and fill that in.")
        if "role" in step.params and "label" in step.params:
            steps.append({"expect": step.params["label"]} | {"app": step.params.get("app")})
        steps.append({"do": step.verb, **step.params})
    if not steps:
        raise LatticesError("not_replayable", "That run has no step on a desktop.", "runs.get shows its trace.")
    return steps


async def _window_of(first: dict[str, Any], operator: Operator) -> dict[str, Any]:
    """A batch that names no window but begins with a ref means the ref's, also when another has come in front of it."""
    if not operator.target.named and isinstance(ref := first.get("ref"), str):
        with contextlib.suppress(LatticesError):  # the step itself says what is wrong with its ref
            if (owner := await operator.window(Spot(ref=ref))) != operator.scene.front:
                return vars(operator.target) | {"wid": owner.wid, "ref": None}
    return vars(operator.target)


@verb("computer.play", changes=True, backend="action", positional=("steps",))
async def play(
    call: Call, operator: Operator, router: Router, runs: Runs, steps: Steps | None = None, run: str | None = None
) -> Played:
    """Do several acts in one call, stopping at the first miss. Steps use this window unless they name one.

    steps: As {do:"click",label:"OK",expect:"Saved"}. do is a computer verb, open, focus, place, or wait with ms.
        expect and expectGone wait for text, `within` 5 seconds.
    run: Replay this run by its labels instead.

    $ lattices computer play '[{"do":"click","label":"7"},{"do":"click","label":"=","expect":"7"}]' --app calculator
    """
    if (steps is None) == (run is None):
        raise LatticesError("invalid_params", "It is unclear what to play.", "Give steps or run.")
    guard = operator.guard
    planned = steps or _replayed(await runs.trace(call, run or ""))
    window = await _window_of(planned[0], operator)
    shared = [window, {"desktop": guard.desk.seat.name or None}, {"lease": guard.token}]
    async with guard.acting():
        return await Batch(router, call, _STEPS, "computer.verify", shared).play(planned)
