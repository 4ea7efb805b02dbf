import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import lattices as sdk


@pytest.fixture
def connect(home):
    """More clients: agents by name, or the person."""
    with contextlib.ExitStack() as clients:
        yield lambda agent=None: clients.enter_context(sdk.connect(agent=agent))


@pytest.fixture
def meanwhile():
    """Starts a call that blocks, and gives its future."""
    threads = ThreadPoolExecutor(8)
    yield threads.submit
    threads.shutdown(wait=False)


@pytest.fixture
def run_on(home):
    """Starts a program on a hidden desktop, with nothing but the variables that desktop.open gave."""
    started = []

    def start(desktop, *argv):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen(argv, env=os.environ | desktop.env, start_new_session=True, **quiet))
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
