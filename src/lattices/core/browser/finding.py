"""Which Chromium to run, and where it can keep files."""

import os
import tempfile
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.host import packages, programs

#: Chrome without its interface. It starts three times faster, and cannot show a window.
SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
BROWSERS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "/snap/bin/chromium")
_LONGEST_TEMPORARY_FOLDER = 24  # Chrome binds a socket a few folders below it, and an address holds 107 bytes


def executable(chosen: str, env: programs.Environment, *, headed: bool) -> str:
    if chosen:
        spellings = (os.path.expanduser(chosen), chosen.lower().replace(" ", "-"))
        if found := next(filter(None, (programs.which(each, env) for each in spellings)), None):
            return found
        hint = "Mend the setting browser.executable or ACTION_BROWSER_CHROME_APP."
        raise LatticesError("missing_program", f"There is no browser {chosen[:200]!r}.", hint)
    names = BROWSERS if headed else SHELLS + BROWSERS
    if found := next(filter(None, (programs.which(each, env) for each in names)), None):
        return found
    raise packages.missing("chromium")


def is_snap(program: str) -> bool:
    """Ubuntu's `chromium-browser` is a script that starts the snap."""
    if program.startswith("/snap/") or Path(program).resolve().name == "snap":
        return True
    with open(program, "rb") as file:
        start = file.read(4096)
    return start.startswith(b"#!") and b"/snap/bin/" in start


def snap_folder() -> Path:
    return Path.home() / "snap/chromium/common"


def temporary_folder() -> Path:
    usual = tempfile.gettempdir()
    return Path(usual if len(usual) <= _LONGEST_TEMPORARY_FOLDER else "/tmp")


def scratch_parent(program: str) -> Path:
    """A snap has a /tmp of its own and cannot enter hidden folders."""
    return snap_folder() if is_snap(program) else temporary_folder()
