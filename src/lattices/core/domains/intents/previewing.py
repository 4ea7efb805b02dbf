"""Planning from a transcript."""

from typing import Annotated, Any, Literal

import msgspec

from lattices.core.api import LatticesError, Model, verb
from lattices.core.domains.intents.planning import Planner
from lattices.core.domains.intents.running import Words
from lattices.core.domains.intents.surroundings import Snapshot
from lattices.core.phrases import Intent


class Planned(Model):
    """`actions` is a batch for intents.run. `spoken` is a sentence to say back."""

    actions: list[Intent]
    spoken: str


class Preview(Model):
    """With a `question` there are no actions."""

    ok: bool
    dry_run: bool
    transcript: str
    snapshot_source: Literal["live", "supplied"]
    planner: Literal["offline", "model"]
    data: Planned
    preview: list[str]
    question: str | None = None
    choices: list[str] = []

    def __str__(self) -> str:
        return "\n".join([self.question, *(f"  {each}" for each in self.choices)] if self.question else self.preview)


@verb("assistant.preview", positional=("transcript",), listing="rare")
async def preview(
    planner: Planner,
    transcript: Words,
    snapshot: dict[str, Any] | None = None,
    history: Annotated[list[dict[str, str]], msgspec.Meta(max_length=50)] | None = None,
) -> Preview:
    """See what some words would be taken to mean, or which question they raise. Executes nothing.

    transcript: What was said or typed.
    snapshot: A desktop.snapshot to plan against, instead of the live desk.
    history: Earlier turns as {role, content}, for the model.

    $ lattices assistant preview "firefox and slack side by side"
    """
    try:
        given = msgspec.convert(snapshot, Snapshot | None)
    except msgspec.ValidationError as error:
        hint = "Give the result of desktop.snapshot."
        raise LatticesError("invalid_params", f"The snapshot cannot be read: {error}.", hint) from None
    plan = await planner.plan(transcript, given, history or ())
    said = ", then ".join(dict.fromkeys(each.intent.replace("_", " ") for each in plan.steps)).capitalize()
    data = Planned(plan.steps, plan.question or plan.spoken or f"{said}.")
    source: Literal["live", "supplied"] = "supplied" if given else "live"
    lines = list(map(str, plan.steps))
    return Preview(not plan.question, True, transcript, source, plan.planner, data, lines, plan.question, plan.choices)
