"""Installing the extension, and saying why it does not answer."""

import ast
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.desktop.gnome import formats
from lattices.core.desktop.port import Seat, unsupported
from lattices.core.desktop.session_bus import SessionBus
from lattices.core.host import programs, xdg
from lattices.core.host.files import write_atomically

_FIX = "Run `lattices doctor --fix`, then log out and in again."
_MEANWHILE = (
    "Until then hidden desktops, the browser, agents, and sessions without a terminal window work; "
    "windows, capture and input on this desktop do not."
)


async def prepare(seat: Seat) -> str:
    """Install and enable the extension, and say what was done."""
    env = os.environ | seat.env
    version, folder = await _shell_version(env), _folder(env)
    done = []
    if stale := _stale_files(folder, version):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in stale.items():
            write_atomically(folder / name, content.encode())
        done.append(f"wrote the extension for GNOME {version} to {folder}")
    if await _enlist(env, "enabled-extensions", True) | await _enlist(env, "disabled-extensions", False):
        done.append("enabled it")
    return " and ".join(done) + "; GNOME loads it at the next login" if done else ""


async def remove(env: Mapping[str, str]) -> list[Path]:
    folder = _folder(env)
    if not folder.is_dir():
        return []
    await _enlist(env, "enabled-extensions", False)
    shutil.rmtree(folder)
    return [folder]


def outdated() -> LatticesError:
    return unsupported("be driven yet", "GNOME Shell runs the extension of another version of Lattices", _FIX)


async def why_absent(seat: Seat) -> LatticesError:
    env = os.environ | seat.env
    bus = await SessionBus.connect(seat)
    try:
        if await bus.locked():
            message = "The screen is locked, and GNOME switches extensions off meanwhile."
            return LatticesError("screen_locked", message, "Wait for the person, or work on a hidden desktop.")
    finally:
        bus.close()
    if _stale_files(_folder(env), await _shell_version(env)):
        return unsupported("be driven yet", "GNOME needs the Lattices extension", f"{_FIX} {_MEANWHILE}")
    if formats.UUID not in await _listed(env, "enabled-extensions"):
        return unsupported("be driven", "the Lattices extension is switched off", "Run `lattices doctor --fix`.")
    if await _setting(env, "get", "disable-user-extensions") == "true":
        hint = "Switch them on: gsettings set org.gnome.shell disable-user-extensions false"
        return unsupported("be driven", "all GNOME extensions are switched off", hint)
    hint = f"Log out and in again. {_MEANWHILE} If you have, see `gnome-extensions info {formats.UUID}`."
    return unsupported("be driven yet", "GNOME loads the Lattices extension at the next login", hint)


def _folder(env: Mapping[str, str]) -> Path:
    return xdg.data_folder(env) / "gnome-shell" / "extensions" / formats.UUID


def _stale_files(folder: Path, version: int) -> dict[str, str]:
    files = formats.files_for(version).items()
    return {name: text for name, text in files if not (folder / name).is_file() or (folder / name).read_text() != text}


async def _shell_version(env: Mapping[str, str]) -> int:
    """That of the installed Shell, which after an upgrade is the one that the next login starts."""
    told = await programs.run([programs.require("gnome-shell", env), "--version"], env)
    version = int(next(iter(re.findall(r"\d+", told.output)), 0))
    if version < formats.OLDEST:
        reason = f"it runs {told.output.strip() or 'an unknown GNOME'}, and {formats.OLDEST} is the oldest that works"
        raise unsupported("be driven", reason, "Log in to GNOME on Xorg, or use a hidden desktop.")
    return version


async def _setting(env: Mapping[str, str], action: str, *words: str) -> str:
    told = await programs.run([programs.require("gsettings", env), action, "org.gnome.shell", *words], env)
    if told.code:
        message = f"gsettings could not {action} {words[0]}: {told.errors.strip()}"
        raise LatticesError("desktop_refused", message, "If an administrator has locked it, ask them.")
    return told.output.strip()


async def _listed(env: Mapping[str, str], key: str) -> list[str]:
    return list(ast.literal_eval((await _setting(env, "get", key)).removeprefix("@as ")))


async def _enlist(env: Mapping[str, str], key: str, wanted: bool) -> bool:
    """Put the extension on one of the Shell's lists, or take it off. True when that changed the list."""
    listed = await _listed(env, key)
    if (formats.UUID in listed) == wanted:
        return False
    others = [each for each in listed if each != formats.UUID]
    await _setting(env, "set", key, repr([*others, formats.UUID] if wanted else others))
    return True
