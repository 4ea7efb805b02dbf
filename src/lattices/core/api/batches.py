"""Several calls in one: each step goes through the router with the caller's rights, and the first miss ends them."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import msgspec

from lattices.core.api.calls import Call
from lattices.core.api.models import Model, Text
from lattices.core.api.router import Router
from lattices.core.api.spelling import suggest
from lattices.core.api.wording import complaint
from lattices.core.link.errors import LatticesError

MOST_STEPS = 500
#: Each is `{do: name, …its verb's parameters}` or `{do: "wait", ms}`, and may add `expect`, `expectGone` and `within`.
Steps = Annotated[list[dict[str, Any]], msgspec.Meta(min_length=1, max_length=MOST_STEPS)]
Params = dict[str, Any]


class _Framing(msgspec.Struct, rename="camel"):
    do: str = "wait"
    ms: Annotated[float, msgspec.Meta(ge=0, le=60_000)] = 0
    expect: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    expect_gone: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    #: Seconds for an expectation to come true.
    within: Annotated[float, msgspec.Meta(ge=0, le=120)] = 5


class _Step(NamedTuple):
    framing: _Framing
    call: tuple[str, Params] | None
    check: tuple[str, Params] | None


class Done(Model):
    do: str
    result: Any = None


class Played(Text):
    """`text` tells what each step changed or read."""

    steps: list[Done]


@dataclass
class Batch:
    router: Router
    call: Call
    #: What `do` may be, and the verb of each. A verb's full name is accepted too.
    verbs: Mapping[str, str]
    #: The verb behind expectations. It takes `contains`, `notContains` and `timeout`, and fails or sets `verified`.
    verifier: str
    #: Parameters for every step whose verb takes them. A step that gives any of a group gets none of that group.
    shared: Sequence[Params] = field(default_factory=list)
    #: Called before each step. It stops the batch by raising, and so does cancelling the task.
    go_on: Callable[[], object] = lambda: None

    async def play(self, steps: Sequence[Params]) -> Played:
        """Check every step, so that a slip in the last does not leave the first done, and then run them."""
        planned: list[_Step] = []
        done: list[Done] = []
        try:
            for step in steps:
                planned.append(self._plan(step))
        except LatticesError as error:
            raise _at(f"Step {len(planned) + 1} is wrong, so none was run", error) from None
        try:
            for each in planned:
                self.go_on()
                done.append(Done(each.framing.do, await self._run(each)))
        except LatticesError as error:
            where = f"Stopped at step {len(done) + 1} of {len(planned)} ({planned[len(done)].framing.do})"
            raise _at(f"{where}, with {len(done)} done", error) from None
        return Played("\n".join(_told(number, each) for number, each in enumerate(done, 1)), done)

    def _plan(self, step: Params) -> _Step:
        try:
            framing = msgspec.convert(step, _Framing)
        except msgspec.ValidationError as error:
            raise LatticesError("invalid_params", f"{complaint(error)}.", "Mend the step.") from None
        own = {name: value for name, value in step.items() if name not in _Framing.__struct_encode_fields__}
        given = {name: value for group in self.shared for name, value in self._chosen(group, own).items()}
        texts = {"contains": framing.expect, "notContains": framing.expect_gone}
        expected = {name: text for name, text in texts.items() if text}
        check = self._checked(self.verifier, expected | {"timeout": framing.within}, given) if expected else None
        if framing.do != "wait":
            return _Step(framing, self._checked(self._verb(framing.do), own, given), check)
        if own.keys() - given.keys() or not (expected or "ms" in step):
            hint = f"Give do, one of {', '.join(self.verbs)}; or wait with ms, expect or expectGone."
            raise LatticesError("invalid_params", "It does not say what to do.", hint)
        return _Step(framing, None, check)

    @staticmethod
    def _chosen(group: Params, own: Params) -> Params:
        source = own if group.keys() & own.keys() else group
        return {name: source[name] for name in group if source.get(name) is not None}

    def _verb(self, do: str) -> str:
        if do in self.verbs or do in self.verbs.values():
            return self.verbs.get(do, do)
        hint = suggest(do, self.verbs, f"Use one of {', '.join(self.verbs)}, wait.")
        raise LatticesError("invalid_params", f"A step cannot do {do[:100]!r}.", hint, list(self.verbs))

    def _checked(self, method: str, own: Params, given: Params) -> tuple[str, Params]:
        found, own = self.router.resolve(method, own)
        params = {name: value for name, value in given.items() if name in found.wire_names} | own
        self.router.check_grant(found, self.call)
        found.validate(params)
        return found.name, params

    async def _run(self, step: _Step) -> Any:
        result = _verified(await self.router.run(*step.call, self.call)) if step.call else None
        if step.framing.ms:
            await asyncio.sleep(step.framing.ms / 1000)
        if step.check:
            _verified(await self.router.run(*step.check, self.call))
        return result


def _verified(result: object) -> object:
    if getattr(result, "verified", None) is False and not getattr(result, "unreadable", False):
        message = str(getattr(result, "evidence", None) or "What it did could not be read back.")
        raise LatticesError("expectation_failed", message, "Look at what is there now, and go on from that step.")
    return result


def _at(where: str, error: LatticesError) -> LatticesError:
    return LatticesError(error.code, f"{where}: {error.message}", error.hint, error.candidates)


def _told(number: int, done: Done) -> str:
    said = done.result.text if isinstance(done.result, Text) else getattr(done.result, "changed", "")
    return "\n  ".join([f"{number}. {done.do}", *str(said or "").splitlines()])
