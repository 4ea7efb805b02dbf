"""Tasks that nobody waits for."""

import asyncio

from lattices.core.host.background import Background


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
