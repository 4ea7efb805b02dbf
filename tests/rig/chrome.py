"""What the system says of the browsers that the current sandbox has started."""

import contextlib
import os
import re
from collections import defaultdict
from pathlib import Path

import psutil

# By sandbox. Chrome overwrites the environment of most of its processes, so they are known by their group.
_groups = defaultdict(set)
_scratches = defaultdict(set)


def processes():
    """Chrome's, and its janitor's."""
    home, everyone = os.environ["LATTICES_HOME"], []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            line, group = " ".join(process.cmdline()), os.getpgid(process.pid)
            scratch = re.search(r"/[^ =]*lattices-chrome-\d+-\w+", line)
            everyone += [(process, group)] * bool(line)
            if scratch and (Path(scratch[0]) in _scratches[home] or process.environ().get("LATTICES_HOME") == home):
                _groups[home].add(group)
                _scratches[home].add(Path(scratch[0]))
    _groups[home] &= {group for _, group in everyone}
    return [process for process, group in everyone if group in _groups[home]]


def of_type(kind):
    """`renderer`, `zygote`…, or None for the browser's main process."""
    found = []
    for process in processes():
        with contextlib.suppress(psutil.Error):
            line = " ".join(process.cmdline())
            is_main = "--type=" not in line and "--remote-debugging-pipe" in line and not line.startswith("/bin/sh")
            if is_main if kind is None else f"--type={kind}" in line:
                found.append(process)
    return found


def leftovers():
    """The processes, scratch profiles and claim files that exist now."""
    home = os.environ["LATTICES_HOME"]
    running = processes()
    return [*running, *filter(Path.exists, _scratches[home]), *Path(home).glob("browser/sessions/*.json")]
