"""Taking turns at a desktop, and the person's say over it."""

import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, Peer, tie, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.desktop.scene import readable
from lattices.core.domains.approvals import Approvals, PendingApproval
from lattices.core.domains.canvas.supervision import Supervision
from lattices.core.domains.computer.floor import Floors, Lease, LeaseInfo, Mode
from lattices.core.domains.computer.leases import ATTENTION, Guard
from lattices.core.domains.helpers import HelperStatus
from lattices.core.domains.runs.store import Runs
from lattices.core.host.settings import Settings
from lattices.core.host.supervisor import Action
from lattices.core.remote.tethers import tether_of

Line = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=3600)]
PATIENCE = 30
LONGEST_CAPTION = 120
#: An agent that acted this recently without a lease is taken to be still at work.
_STILL_AT_WORK = 300


class Leased(Model):
    """`lease` is its token. `expiresIn` is set when it ends after that many unused seconds, not with the connection."""

    lease: str
    lease_id: str
    mode: Mode
    run_id: str | None = None
    expires_in: int | None = None

    def __str__(self) -> str:
        return (
            f"{self.lease}\nGive `--lease {self.lease}` to computer verbs, and then to `lattices computer release`.\n"
            f"It expires after {self.expires_in} seconds unused."
        )


class Ended(Model):
    when_none = "No lease was held."

    ended: list[LeaseInfo]


class ComputerStatus(Model):
    """`takenOver` names the hidden desktops that the person operates; `stopped`, the agents whose work they revoked."""

    leases: list[LeaseInfo]
    waiting: list[LeaseInfo]
    requests: list[PendingApproval]
    taken_over: list[str]
    stopped: list[str]
    helper: HelperStatus

    def __str__(self) -> str:
        def told(lease: LeaseInfo, does: str) -> str:
            where = f"desktop {lease.desktop}" if lease.desktop else "your desktop"
            caption = f"\n  {lease.caption}" if lease.caption else ""
            return f"{lease.agent} {does} {where} ({lease.id}, {lease.mode}, {lease.age} s): {lease.task}{caption}"

        lines = [told(each, "holds") for each in self.leases] + [told(each, "waits for") for each in self.waiting]
        lines += [f"{each.agent} asks: {each.summary}\n  lattices agents approve {each.id}" for each in self.requests]
        lines += [f"You have taken over desktop {name}." for name in self.taken_over]
        lines += [f"{agent} is stopped until you approve its next lease." for agent in self.stopped]
        return "\n".join(lines) or "Nobody holds a lease."


@verb("computer.lease", changes=True, positional=("agent", "task"))
async def take(
    guard: Guard,
    runs: Runs,
    services: Services,
    agent: Line,
    task: Line,
    mode: Mode = "background",
    wait: Seconds | bool = PATIENCE,
    ttl: Annotated[float, msgspec.Meta(gt=0, le=86_400), RARE] | None = None,
) -> Leased:
    """Hold a desktop for a task of several acts, while other agents wait. It ends with your connection.

    agent: Your name, for the person.
    mode: attention may take their pointer and keyboard, once they approve.
    task: What you will do.
    wait: Seconds to wait in line or for approval.
    ttl: End after this many unused seconds instead; 300 from the CLI.

    $ lattices computer lease builder "Fill in the expense form"
    """
    call, floor, agent, task = guard.desk.call, guard.floor, readable(agent), readable(task)
    deadline = time.monotonic() + (PATIENCE if wait is True else wait)
    held = guard.held if guard.held and not guard.held.implicit else None
    if question := _question(guard, services.get(Settings), mode, held):
        await _ask(call, services, f"{question} ({agent}: {task})", f"{floor.desktop} {mode} {task}", deadline)
        floor.stopped.discard(call.agent or "")
    if held and not held.ending:
        held.agent, held.task, held.mode = agent, task, mode
        async with held.in_use():
            floor.announce("taken", held)
    else:
        held = Lease(floor, call.peer, agent, task, mode, ttl or (300 if call.peer.surface == "cli" else None))
        await floor.take(call, held, max(0, deadline - time.monotonic()))
        _begin(call, held, runs, tether_of(call.peer, services) if held.term else call.peer)
        if guard.supervised:
            advice = f"{task}\nTo stop it: lattices computer revoke"
            services.get(Supervision).tell(call, f"{agent} is using your desktop", advice)
    run = runs.current(call)
    return Leased(held.token, held.id, mode, run.run.id if run else None, held.info().expires_in)


def _question(guard: Guard, settings: Settings, mode: Mode, held: Lease | None) -> str | None:
    """What the person must allow first."""
    policy = settings.get(ATTENTION) if guard.supervised and mode == "attention" else "allow"
    if policy == "never":
        hint = "Work in the background, or on a hidden desktop from desktop.open."
        raise LatticesError("attention_required", "The person lets no agent take their pointer and keyboard.", hint)
    if policy == "ask" and not (held and held.mode == "attention"):
        return "Take your pointer, keyboard and focus"
    if guard.desk.call.agent in guard.floor.stopped:
        return f"Go on working on {guard.floor.desktop or 'your desktop'} after you stopped it"
    return None


async def _ask(call: Call, services: Services, summary: str, subject: str, deadline: float) -> None:
    approvals = services.get(Approvals)
    known = {each.id for each in approvals.pending()}
    approval = approvals.ask(call, "attention", summary, subject=subject)
    how = f"lattices agents approve {approval.id}"
    if approval.id not in known and approval.approved is None:
        services.get(Supervision).tell(call, f"{call.agent} asks for your approval", f"{summary}\n{how}")
    call.progress(f"Waiting for the person to run: {how}")
    approved = await approvals.outcome(approval, deadline - time.monotonic())
    if approved is None:
        hint = f"They approve with `{how}`. Make the same call again to go on waiting."
        raise LatticesError("attention_required", "The person has not answered yet.", hint)
    if not approved:
        raise LatticesError("attention_rejected", "The person said no.", "Use a hidden desktop, or ask what they want.")


def _begin(call: Call, lease: Lease, runs: Runs, ends_with: Peer | None) -> None:
    """Tie a lease to its connection or link and its pairing, and give it a run unless its holder has asked for one."""
    end: Callable[[], object] = partial(lease.end, "released")
    if ends_with:
        lease.on_end.append(tie(end, ends_with.on_close))
    if guest := call.peer.guest:
        lease.on_end.append(tie(end, guest.on_revoked))
    if not ((current := runs.current(call)) and current.asked_for):
        try:
            run = runs.begin(call, lease.task, lasting=lease.term is None)
        except OSError:
            lease.end("released")
            raise

        def finish() -> None:
            failed = lease.ending == "revoked" or lease.outcome == "failed"
            runs.finish(run, "failed" if failed else "completed", lease.summary or f"Its lease was {lease.ending}.")

        lease.on_end.append(finish)
    if call.peer.gone and lease.term is None:  # a call that wanted no reply runs on after its connection
        lease.end("released")


@verb("computer.release", changes=True, positional=("lease",))
async def release(
    call: Call,
    floors: Floors,
    lease: Annotated[str, RARE] | None = None,
    lease_id: Annotated[str, RARE] | None = None,
    outcome: Literal["done", "failed", "cancelled"] = "done",
    summary: Line | None = None,
) -> Ended:
    """Give your lease back, so that the next agent can work.

    lease: Its token; by default, every lease of yours.
    lease_id: Its id, from computer.status.
    outcome: How it went.
    summary: For the run's report.

    $ lattices computer release --summary "The form is filled in"
    """
    named = lease or lease_id
    chosen = [_find(floors, named)] if named else [each for each in floors.holders() if each.belongs_to(call, None)]
    ended = [each.info() for each in chosen]
    for each in chosen:
        if each.belongs_to(call, named):
            each.outcome, each.summary = outcome, summary
            each.end("released")
        else:
            call.require_person(f"end the lease of {each.agent}")
            each.floor.revoke(each)
    return Ended(ended)


@verb("computer.revoke", changes=True, who="person", positional=("leaseId",))
async def revoke(floors: Floors, lease_id: str | None = None) -> Ended:
    """Stop an agent at once, even in the middle of a batch. It needs your approval to act on that desktop again.

    lease_id: From computer.status. By default, every agent that is at work or waiting, on every desktop.

    $ lattices computer revoke
    """
    if lease_id:
        chosen = [_find(floors, lease_id)]
    else:
        latest = (floor.latest for floor in floors.all() if floor.latest and floor.latest.peer.agent)
        between_calls = [each for each in latest if each.implicit and time.monotonic() - each.since < _STILL_AT_WORK]
        chosen = list(dict.fromkeys([*floors.waiting(), *floors.holders(), *between_calls]))
    ended = [each.info() for each in chosen]
    for each in chosen:
        each.floor.revoke(each)
    return Ended(ended)


def _find(floors: Floors, named: str) -> Lease:
    if found := next((each for each in (*floors.holders(), *floors.waiting()) if named in (each.id, each.token)), None):
        return found
    raise LatticesError("lease_not_found", "That lease has ended, or never was.", "computer.status shows those held.")


@verb("computer.status")
async def status(floors: Floors, approvals: Approvals) -> ComputerStatus:
    """See who holds each desktop, who waits, and what the person has stopped or taken over.

    $ lattices computer status
    """
    return ComputerStatus(
        [each.info() for each in floors.holders()],
        [each.info() for each in floors.waiting()],
        [each for each in approvals.pending() if each.kind == "attention"],
        [floor.desktop for floor in floors.all() if floor.taken_over],
        sorted({agent for floor in floors.all() for agent in floor.stopped}),
        HelperStatus.of(Action),
    )


class Captioned(Model):
    line: str

    def __str__(self) -> str:
        return self.line


@verb("computer.caption", changes=True, positional=("line",))
async def caption(guard: Guard, runs: Runs, line: str) -> Captioned:
    """Tell the person in a line what you are doing. It shows with your lease and in the run's report.

    line: What to show.

    $ lattices computer caption "Checking the totals"
    """
    line = readable(line if len(line) <= LONGEST_CAPTION else line[: LONGEST_CAPTION - 1] + "…")
    async with guard.acting() as lease, runs.step(guard.desk.call, {"line": line}):
        lease.caption = line or None
        guard.floor.announce("captioned", lease)
    return Captioned(line)
