"""Running other programs without holding up the event loop."""

import asyncio
import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.host import packages

Environment = Mapping[str, str]


class Finished(NamedTuple):
    code: int
    output: str
    errors: str

    @property
    def last_error(self) -> str:
        return self.errors.strip().rpartition("\n")[2]


def which(program: str, env: Environment) -> str | None:
    return shutil.which(program, path=env.get("PATH", os.defpath))


def lattices() -> str:
    """This installation's own command, for a shell whose PATH may lack it."""
    return shutil.which("lattices", path=Path(sys.executable).parent) or "lattices"


def require(program: str, env: Environment) -> str:
    """The path of one of `packages.PACKAGES`, or an error with the command that installs it."""
    if found := which(program, env):
        return found
    raise packages.missing(program)


async def run(argv: Sequence[str], env: Environment, *, feed: bytes | None = None, timeout: float = 10) -> Finished:
    """Run a program to its end. It is killed if the call is cancelled or the time runs out."""
    code, output, errors = await run_raw(argv, env, feed=feed, timeout=timeout)
    return Finished(code, output.decode(errors="replace"), errors.decode(errors="replace"))


async def run_raw(
    argv: Sequence[str], env: Environment, *, feed: bytes | None = None, timeout: float = 10
) -> tuple[int, bytes, bytes]:
    """`run`, for output that is not text."""
    process = await asyncio.create_subprocess_exec(
        *argv, env=env, stdin=DEVNULL if feed is None else PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
    )
    try:
        async with asyncio.timeout(timeout):
            output, errors = await process.communicate(feed)
    except TimeoutError:
        message = f"{Path(argv[0]).name} did not finish within {timeout:g} seconds."
        raise LatticesError("timeout", message, "See whether it is stuck, then call again.") from None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return await process.wait(), output, errors


async def launch(argv: Sequence[str], env: Environment, folder: Path | None = None) -> asyncio.subprocess.Process:
    """Start a program for the user. It lives on when the daemon ends."""
    return await asyncio.create_subprocess_exec(
        *argv,
        env=env,
        cwd=folder or (Path.home() if Path.home().is_dir() else None),
        stdin=DEVNULL,
        stdout=DEVNULL,
        stderr=DEVNULL,
        start_new_session=True,
    )


async def ended(pid: int, timeout: float | None) -> bool:
    """Wait for a process that is not our child. False when it is still running after the timeout."""
    try:
        process = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    loop, gone = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(process, gone.set)
    try:
        async with asyncio.timeout(timeout):
            return await gone.wait()
    except TimeoutError:
        return False
    finally:
        loop.remove_reader(process)
        os.close(process)


async def end(pid: int, patience: float = 5) -> None:
    """Ask a process to end, kill it if it will not, and return when it has gone."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, ending)
        if await ended(pid, patience):
            return
