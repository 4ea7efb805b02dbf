"""What has ended is let go of. `scripts/soak crowd` weighs the processes."""

import asyncio
import gc
import socket
import weakref

import psutil
import pytest

from lattices.core.api import Call, Events, Peer, registries
from lattices.core.api.grants import Grant, Guest
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.api.verbs import VERBS
from lattices.core.domains.approvals import Approvals
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.speaking.leases import SpeakerLeases, release, take
from lattices.core.host import memory
from lattices.core.host.supervisor import Action
from lattices.core.link.channel import Channel
from lattices.core.remote.rates import Rate
from lattices.core.serving.tidying import RUSH_CALLS, Tidying


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
async def services(home):
    """A daemon's, in this process."""
    made = Services()
    made.get(Router).verbs = VERBS
    yield made
    await made.close()


@pytest.fixture
def call():
    """Of an agent on a paired machine, whose connection lasts."""
    guest = Guest("1", "laptop", Grant(["*"]), lambda *_: None)
    return Call(Peer(lambda *_: None, pid=1, agent="tester", surface="sdk", guest=guest), lambda _: None)


def callbacks(call):
    return len(call.peer.on_close) + len(call.peer.guest.on_revoked)


@pytest.mark.anyio
async def test_recordings_stages_and_leases_leave_nothing_on_their_connection(openbox, services, call):
    wid, changes = openbox.open_window().wid, asyncio.Queue()
    services.get(Events).listen(lambda _, change: changes.put_nowait(change), "capture.recordingChanged")

    async def use_and_end_each():
        for method, params in (
            ("computer.lease", {"agent": "tester", "task": "A film"}),
            ("capture.stage", {"wid": wid}),
            ("capture.record", {"wid": wid}),
            ("capture.stop", {}),
            ("capture.unstage", {}),
            ("computer.release", {}),
        ):
            await services.get(Router).run(method, params, call)
        await changes.get(), await changes.get()
        return callbacks(call)

    assert await use_and_end_each() == await use_and_end_each()


@pytest.mark.anyio
async def test_nor_does_an_answered_question(services, call):
    approvals = services.get(Approvals)
    question = approvals.ask(call, "attention", "Take your keyboard")
    await approvals.answer(Call.by_nobody(), question.id, approved=True)
    assert await approvals.outcome(question, 0)
    assert not callbacks(call)


@pytest.mark.anyio
async def test_nor_does_a_lease_of_the_speaker_in_its_helper(services, call):
    await take(call, services.get(SpeakerLeases))
    await release(call, services.get(SpeakerLeases))
    assert not callbacks(call)


@pytest.mark.anyio
async def test_nor_do_leases_of_the_speaker_and_ended_helpers_in_the_daemon(services, call):
    async def lease_and_end_the_helper():
        await services.get(Router).run("voice.lease", {}, call)
        held = callbacks(call)
        await services.get(Voice).stop()
        return held

    assert await lease_and_end_the_helper() == await lease_and_end_the_helper()


@pytest.mark.anyio
@pytest.mark.parametrize("ended_by", ["us", "them"])
async def test_a_channel_that_is_dropped_at_its_end_still_reads_to_it(ended_by, caplog):
    ours, theirs = socket.socketpair()
    with theirs:
        channel, ended = await Channel.over("helper", ours), asyncio.Event()
        channel.ended.add_done_callback(lambda _: ended.set())
        await asyncio.sleep(0)
        if ended_by == "us":
            channel.close()
        else:
            theirs.close()
            assert not channel.alive
        del channel
        gc.collect()
        assert "Task was destroyed" not in caplog.text
        await ended.wait()


def test_a_late_import_freezes_no_garbage():
    garbage = weakref.ref(Cycle())
    registries._import("colorsys")
    gc.collect()
    assert not garbage()


def test_old_garbage_is_given_back():
    old = Cycle()
    gc.collect(1)
    garbage = weakref.ref(old)
    del old
    memory.give_back()
    assert not garbage()


@pytest.mark.anyio
async def test_what_the_last_calls_of_a_rush_left_is_given_back_once_it_is_over():
    tidying, freed = Tidying(), asyncio.Event()
    for _ in range(RUSH_CALLS):
        tidying.call_finished()
    old = Cycle()
    weakref.finalize(old, freed.set)
    gc.collect(1)
    del old
    await asyncio.wait_for(freed.wait(), 30)


@pytest.mark.anyio
async def test_a_lone_call_after_a_rush_sets_no_timer(monkeypatch):
    tidying, over, timers = Tidying(), asyncio.Event(), []
    monkeypatch.setattr(memory, "give_back", over.set)
    for _ in range(RUSH_CALLS):
        tidying.call_finished()
    await over.wait()
    with monkeypatch.context() as patched:
        patched.setattr(asyncio.get_running_loop(), "call_later", lambda *timer: timers.append(timer))
        tidying.call_finished()
    assert timers == []


def test_actions_threads_share_one_heap(openbox, lattices):
    lattices.capture.screenshot(display=0)
    assert psutil.Process(Action.pid()).environ()["MALLOC_ARENA_MAX"] == "1"


def test_a_rate_forgets_keys_whose_time_has_passed():
    rate = Rate(1, 60)
    for second in range(1000):
        rate.count(f"client {second}", second)
    assert rate.wait("client 940", 999) == 1
    assert len(rate._times) == 61
