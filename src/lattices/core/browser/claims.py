"""Claim files: who holds a browser, written where the person and other programs can see it."""

import contextlib
import json
import re
import secrets
import string
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from lattices.core.api import Model
from lattices.core.host.files import write_atomically

#: A process that started this much later than the claim says has only inherited its owner's number.
_START_SLACK_MS = 2000
_SESSION = re.compile(r"action-([0-9]{1,9})-")
_LARGEST = 1 << 16


class Claim(Model):
    columns = "session pid profile claimed_at"

    session: str
    pid: int
    owner_started_at: int
    profile: str
    profile_dir: str
    debug_port: int
    claimed_at: str


class _Found(msgspec.Struct, rename="camel"):
    session: str
    pid: int | None = None
    owner_started_at: float | None = None


def session_name(pid: int) -> str:
    return f"action-{pid}-{''.join(secrets.choice(string.digits + string.ascii_lowercase) for _ in range(6))}"


def write(folder: Path, session: str, pid: int, profile: str, profile_dir: Path, debug_port: int) -> Path:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    claim = Claim(session, pid, _started_at(pid) or 0, profile, str(profile_dir), debug_port, now)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / f"{session}.json"
    write_atomically(path, json.dumps(msgspec.to_builtins(claim), indent=2).encode() + b"\n", durable=False)
    return path


def sweep(folder: Path) -> None:
    for path in folder.glob("*.json"):
        with contextlib.suppress(OSError):
            if path.is_file() and path.stat().st_size < _LARGEST and _is_dead(path):
                path.unlink()


def _is_dead(path: Path) -> bool:
    """The folder can be any that the user names, so a file that is no claim goes only if it is named like one."""
    try:
        found = msgspec.json.decode(path.read_bytes(), type=_Found)
    except (ValueError, RecursionError):
        return path.name.startswith("action-")
    named = _SESSION.match(found.session)
    if not (pid := found.pid or (named and int(named[1]))):
        return path.name.startswith("action-")
    started = _started_at(pid)
    return not started or started > (found.owner_started_at or started) + _START_SLACK_MS


def _started_at(pid: int) -> int | None:
    import psutil  # every daemon sweeps as it starts, and mostly finds no claim

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else round(1000 * process.create_time())
    except (psutil.Error, ValueError, OverflowError):
        return None
