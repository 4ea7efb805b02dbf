import asyncio
import subprocess

import psutil
import pytest
from rig.waiting import eventually

from lattices.core.host.patience import Patience
from lattices.core.host.pulse import Pulse


@pytest.mark.parametrize(("work", "heard"), [("while :; do :; done", True), ("read line <&3", False)])
def test_an_app_is_waited_for_while_a_process_of_its_own_works(work, heard):
    async def wait(pid):
        pulse = Pulse()
        asyncio.get_running_loop().call_later(0.3 if heard else 20, pulse.beat)
        return await Patience(0.01, pid, most_extra=30).after(pulse, 0)

    with subprocess.Popen(["sh", "-c", f"exec 3<&0; ({work}) & wait"], stdin=subprocess.PIPE) as app:
        (child,) = eventually(lambda: psutil.Process(app.pid).children())
        try:
            assert asyncio.run(wait(app.pid)) == heard
        finally:
            child.kill()
