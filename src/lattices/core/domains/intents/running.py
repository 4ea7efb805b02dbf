"""Carrying intents out, or only saying what they would do."""

from typing import Annotated, Any, Literal

import msgspec

from lattices.core.api import LatticesError, Model, verb
from lattices.core.api.models import RARE
from lattices.core.domains.history.receipts import Receipt, one_request
from lattices.core.domains.intents import forms
from lattices.core.domains.intents.declaring import Caller, Move
from lattices.core.domains.intents.planning import MOST_STEPS, Planner
from lattices.core.phrases import Intent

Words = Annotated[str, msgspec.Meta(max_length=1000)]
Status = Literal["ok", "planned", "partial"]


class IntentCall(Model):
    """One call that an intent came to. A dry run has a `result` only from verbs that can plan."""

    intent: str
    slots: dict[str, Any]
    method: str
    params: dict[str, Any]
    status: Literal["ok", "planned", "failed", "skipped"]
    result: Any = None
    error: dict[str, Any] | None = None

    def __str__(self) -> str:
        if self.error:
            return f"Failed: {self.error['message']} {self.error['hint']}"
        call = " ".join([self.method, *(f"{name}={value}" for name, value in self.params.items())])
        return f"{'Skipped' if self.status == 'skipped' else 'Would call'}: {call}"


class IntentsRan(Model):
    """A batch stops at its first failure, and is then `partial`. `receipt` is the last of `receipts`."""

    ok: bool
    status: Status
    request_id: str
    verified: bool
    steps: list[IntentCall]
    receipts: list[Receipt]
    receipt: Receipt | None = None
    planner: Literal["offline", "model"] | None = None

    def parts(self) -> list[Model]:
        raised = [each for each in self.steps if each.method == "windows.present" and each.status in ("ok", "planned")]
        return [each.result or each for each in self.steps if each not in raised]

    def fell_short(self) -> bool:
        return not self.ok


@verb("intents.run", destructive=True, positional=("intent", "slots"))
async def run(
    caller: Caller,
    planner: Planner,
    text: Words | None = None,
    intent: Words | None = None,
    slots: dict[str, Any] | None = None,
    actions: Annotated[list[dict[str, Any]], msgspec.Meta(min_length=1, max_length=MOST_STEPS)] | None = None,
    dry_run: bool = False,
    action: Annotated[dict[str, Any], RARE] | None = None,
    type: Annotated[str, RARE] | None = None,
    target: Annotated[dict[str, Any], RARE] | None = None,
    args: Annotated[dict[str, Any], RARE] | None = None,
    source: Annotated[str, msgspec.Meta(pattern=r"^[\w.-]{1,40}$"), RARE] | None = None,
) -> IntentsRan:
    """Change the workspace from plain words, an intent or a batch. One undo reverts it all.

    Words that are unclear do nothing, and fail with needs_clarification and a question.

    text: As "firefox left, slack right".
    intent: From intents.list.
    slots: Its slots.
    actions: A batch of {intent, slots}.
    dry_run: Only plan.
    action: One action, as in a batch.
    type: Instead of an intent, window.place, with target and args.
    target: {kind: wid, session, app or frontmost, …}.
    args: {placement, display}.
    source: What to call the source in the receipts, such as voice.

    $ lattices do "put firefox on the left and my api terminal top right"
    $ lattices intents run tile_window '{"app": "firefox", "position": "left"}' --dry-run
    """
    loose = {"intent": intent, "slots": slots, "type": type, "target": target, "args": args}
    given = {name: value for name, value in loose.items() if value is not None}
    batch = [*filter(None, (given, action)), *(actions or ())]
    if sum(map(bool, (given, action, actions))) > 1 or (text is None and not batch):
        raise LatticesError("invalid_params", "It is unclear what to run.", "Give one of text, intent and actions.")
    plan = None if batch else await planner.plan(text or "")
    if plan and plan.question:
        hint = "Nothing was done. " + (
            "Say it again with one of these." if plan.choices else "intents.list has examples."
        )
        raise LatticesError("needs_clarification", plan.question, hint, [{"choice": each} for each in plan.choices])
    dry_run = dry_run or any(each.get("dryRun") for each in batch)
    with one_request(source) as request_id:
        done = await _play(caller, plan.steps if plan else list(map(forms.step_of, batch)), dry_run)
    receipts = [each.result.receipt for each in done if getattr(each.result, "receipt", None)]
    ok = not any(each.error for each in done)
    verified = ok and not dry_run and all(getattr(each.result, "verified", True) for each in done)
    status: Status = "partial" if not ok else "planned" if dry_run else "ok"
    return IntentsRan(
        ok,
        status,
        request_id,
        verified,
        done,
        receipts,
        receipts[-1] if receipts else None,
        plan.planner if plan else None,
    )


async def _play(caller: Caller, steps: list[Intent], dry_run: bool) -> list[IntentCall]:
    if len(steps) > MOST_STEPS:
        raise LatticesError("too_large", f"That is more than {MOST_STEPS} steps.", "Do it in parts.")
    # Every step is checked before the first is taken.
    done = [
        IntentCall(step.intent, step.slots, *each, "skipped") for step in steps for each in await caller.moves(step)
    ]
    for each in done:
        try:
            each.result = await _take(caller, Move(each.method, each.params), dry_run)
        except LatticesError as error:
            if each is done[0]:
                raise
            each.status, each.error = "failed", error.data()
            break
        each.status = "planned" if dry_run else "ok"
    return done


async def _take(caller: Caller, move: Move, dry_run: bool) -> Any:
    if not dry_run:
        return await caller.run(*move)
    plans = "dryRun" in caller.router.verbs[move.method].wire_names
    return await caller.run(move.method, move.params | {"dryRun": True}) if plans else None
