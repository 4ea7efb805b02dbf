"""What goes wrong. A victim is always one of the soak's own processes, and is killed by its id."""

import contextlib
import re
import time

import psutil

from soak._warden import own_processes

#: How each kind of process is known by its command line.
KINDS = {
    "daemon": r"-m lattices\.core\.daemon",
    "action": r"-m lattices\.core\.helpers\.action",
    "blink": r"-m lattices\.core\.helpers\.blink",
    "voice": r"-m lattices\.core\.helpers\.voice",
    "gateway": r"-m lattices\.core\.gateway",
    "keeper": r"-m lattices\.core\.desktop\.hidden\.keeper",
    "chromium": r"^(?!/bin/sh|.*--type=).*--remote-debugging-pipe",
    "renderer": r"--type=renderer",
    "tmux": r"^\S*tmux ",
    "window manager": r"^openbox --sm-disable --startup",
    "hidden window manager": r"^openbox .*--config-file",
    "mcp server": r"lattices mcp",
}
BLOWS = dict.fromkeys(KINDS, 1) | {"daemon": 4, "action": 3, "chromium": 2, "tmux": 2, "window manager": 2, "disk": 4}


def command_of(process):
    with contextlib.suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def of_kind(kind):
    return [each for each in own_processes() if re.search(KINDS[kind], command_of(each))]


def kill(kind, world, chance):
    """Whether there was one to kill."""
    if not (found := of_kind(kind)):
        return False
    for victim in found if kind == "tmux" else [chance.choice(found)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            victim.kill()
    if kind == "window manager":
        time.sleep(chance.uniform(0, 0.5))
        world.restart_manager()
    return True
