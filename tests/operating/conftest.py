import os
import signal

import pytest
from rig.apps import Apps


@pytest.fixture
def apps(openbox):
    """Opens apps on the person's desktop."""
    apps = Apps(openbox)
    before = len(openbox.processes)
    yield apps
    # A browser takes its time to quit, and has nothing to save.
    for process in openbox.processes[before:]:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
