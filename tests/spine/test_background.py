"""Tasks that nobody waits for."""

import asyncio
import gc

from lattices.core.host.background import Background, to_its_end
from lattices.core.link.errors import LatticesError


def test_work_outlasts_a_caller_that_stops_waiting_for_it():
    async def scenario():
        background, allowed = Background(), asyncio.Event()
        work = background.start(allowed.wait())
        try:
            await asyncio.wait_for(background.finished(), 0.001)
        except TimeoutError:
            allowed.set()
        await background.finished()
        return work.result(), len(background)

    assert asyncio.run(scenario()) == (True, 0)


def test_work_that_is_refused_after_its_caller_has_gone_leaves_no_trace(caplog):
    async def scenario():
        begun, allowed, ended = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def work():
            begun.set()
            await allowed.wait()
            ended.set()
            raise LatticesError("cannot_undo", "The window has moved.", "")

        caller = asyncio.create_task(to_its_end(work()))
        await begun.wait()
        caller.cancel()
        await asyncio.wait([caller])
        allowed.set()
        await ended.wait()

    asyncio.run(scenario())
    gc.collect()
    assert not caplog.text
