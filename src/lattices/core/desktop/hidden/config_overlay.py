"""A hidden desktop's XDG_CONFIG_HOME: the user's own settings, less the profiles of single-instance apps.

Chromium, Electron apps and LibreOffice find their running instance through their profile, and would hand
a new window to the one on the person's screen. With a profile of their own they start where they are asked to.
"""

import contextlib
import os
from pathlib import Path

_PROFILE_MARKS = ("Local State", "SingletonLock", "code.lock")
_PROFILES = ("libreoffice", "mozilla", "chromium", "google-chrome", "BraveSoftware")


def _is_profile(entry: Path) -> bool:
    if entry.name in _PROFILES:
        return True
    with contextlib.suppress(OSError):
        folders = [entry, *entry.iterdir()]
        return any(os.path.lexists(folder / mark) for folder in folders for mark in _PROFILE_MARKS)
    return False


def make(overlay: Path, real: Path) -> None:
    overlay.mkdir()
    for entry in real.glob("*"):
        if not _is_profile(entry):
            (overlay / entry.name).symlink_to(entry)


def keep_new_settings(overlay: Path, real: Path) -> None:
    """What a program first wrote here, such as a login, would otherwise go with the desktop."""
    import shutil  # not at the top, for the sake of a reserved desktop's memory

    for entry in overlay.glob("*"):
        if not (entry.is_symlink() or _is_profile(entry) or os.path.lexists(real / entry.name)):
            with contextlib.suppress(OSError):
                real.mkdir(parents=True, exist_ok=True)
                shutil.move(entry, real / entry.name)
