"""What the system says of the browsers that one sandbox started."""

import contextlib
import os
import re
from pathlib import Path

import psutil


def processes():
    """Chrome's and the janitor's. Chrome overwrites the environment of most, so they are known by their profile."""
    everyone, marks = [], set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if scratch := scratch_of(process):
                everyone.append((process, scratch))
                if process.environ().get("LATTICES_HOME") == os.environ["LATTICES_HOME"]:
                    marks.add(scratch)
    _seen.update((os.environ["LATTICES_HOME"], each) for each in marks)
    return [process for process, scratch in everyone if (os.environ["LATTICES_HOME"], scratch) in _seen]


_seen = set()


def scratch_of(process):
    found = re.search(r"/[^ =]*lattices-chrome-\d+-\w+", " ".join(process.cmdline()))
    return found and Path(found[0])


def of_type(kind):
    """`renderer`, `zygote`…, or None for the browser's main process."""
    found = []
    for process in processes():
        with contextlib.suppress(psutil.Error):
            line = " ".join(process.cmdline())
            is_main = (
                "--type=" not in line and "--remote-debugging-pipe" in line and not process.cmdline()[0].endswith("/sh")
            )
            if is_main if kind is None else f"--type={kind}" in line:
                found.append(process)
    return found


def leftovers():
    """The processes, scratch profiles and claim files that exist now."""
    home = os.environ["LATTICES_HOME"]
    running = processes()
    folders = [scratch for owner, scratch in _seen if owner == home and scratch.exists()]
    return [*running, *folders, *Path(home).glob("browser/sessions/*.json")]
