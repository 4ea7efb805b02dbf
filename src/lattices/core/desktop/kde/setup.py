"""KWin's permit for pictures and input.

KWin gives those to a program that a desktop entry names, and knows a program by its executable's path. Naming
Python would give them to every Python program, a Flatpak's among them. So the entry names a copy of the interpreter,
at a path that nobody can guess, and only our delegates run on it.
"""

import asyncio
import filecmp
import os
import secrets
import shutil
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from subprocess import PIPE

from lattices.core.desktop.port import Seat, unsupported
from lattices.core.host import xdg
from lattices.core.host.files import write_atomically

_ENTRY = """[Desktop Entry]
Type=Application
Name=Lattices
Comment=Lets Lattices take screenshots and send input
Exec="{program}"
NoDisplay=true
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input,org_kde_kwin_keystate
"""
# KWin looks for new entries when it is asked, at most every second and a half.
_TRIES, _BETWEEN_TRIES = 20, 0.4


async def prepare(seat: Seat) -> str:
    entry = _entry(os.environ)
    new = not entry.exists()
    await asyncio.to_thread(_permitted_program)
    return f"wrote {entry}, by which KWin allows screenshots and input" if new else ""


async def remove(env: Mapping[str, str]) -> list[Path]:
    removed = [each for each in (_entry(env), _folder(env)) if each.exists()]
    _entry(env).unlink(missing_ok=True)
    shutil.rmtree(_folder(env), ignore_errors=True)
    return removed


async def delegate(module: str, *arguments: object, fds: Sequence[int]) -> asyncio.subprocess.Process:
    """Run one of this package's modules with the permit. It ends when its standard input does."""
    env = {
        "PYTHONHOME": f"{sys.base_prefix}:{sys.base_exec_prefix}",
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "LD_LIBRARY_PATH": f"{sys.base_prefix}/lib",
    }
    argv = [await asyncio.to_thread(_permitted_program), "-P", "-S", Path(__file__).with_name(f"{module}.py")]
    return await asyncio.create_subprocess_exec(
        *map(str, (*argv, *arguments)), env=env, stdin=PIPE, stdout=PIPE, pass_fds=fds, start_new_session=True
    )


async def tries(to: str) -> AsyncIterator[None]:
    """A turn for each attempt to use the permit, and an error after the last."""
    for _ in range(_TRIES):
        yield
        await asyncio.sleep(_BETWEEN_TRIES)
    hint = "Run kbuildsycoca6 (on Plasma 5, kbuildsycoca5), or log in again."
    raise unsupported(to, f"KWin has not taken up {_entry(os.environ)}", hint)


def _entry(env: Mapping[str, str]) -> Path:
    return xdg.data_folder(env) / "applications" / "lattices-kwin.desktop"


def _folder(env: Mapping[str, str]) -> Path:
    return xdg.data_folder(env) / "lattices" / "kwin"


def _permitted_program() -> Path:
    folder, entry, interpreter = _folder(os.environ), _entry(os.environ), Path(sys.executable).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    program = min(folder.glob("lattices-*"), default=folder / f"lattices-{secrets.token_hex(16)}")
    if not program.exists() or not filecmp.cmp(interpreter, program):
        write_atomically(program, interpreter.read_bytes(), mode=0o700)
        shutil.copystat(interpreter, program)
    content = _ENTRY.format(program=program).encode()
    if not entry.exists() or entry.read_bytes() != content:
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(entry, content)
    return program
