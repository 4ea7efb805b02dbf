"""A host that is reached by running `lattices relay` there, through the user's own OpenSSH."""

import asyncio
import contextlib
import os
import re
import shlex
import signal
from collections.abc import Callable, Mapping
from subprocess import PIPE
from typing import Any

from lattices.core.api import LatticesError
from lattices.core.api.wording import printable
from lattices.core.host import programs
from lattices.core.host.background import may_fail_unseen
from lattices.core.host.login import Login
from lattices.core.link.frames import BANNER
from lattices.core.remote.circuits import Circuit
from lattices.core.remote.hosts import Host, require_version
from lattices.core.remote.trunk import Trunk

#: Seconds from starting ssh to the relay's banner.
TO_CONNECT = 20

# Nobody is there to answer a prompt. The daemon on the far side outlives the login, so it gets no forwarded agent
# or display. A master connection of the user's is used when there is one, but ours never becomes theirs.
_OPTIONS = ["-T", "-a", "-x", "-enone", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oControlMaster=no"]
_OPTIONS += ["-oRemoteCommand=none", "-oConnectTimeout=10"]
# A command that sshd runs has no login profile, and so usually lacks the folder that installers use.
_FIND = 'PATH="$PATH:$HOME/.local/bin"; command -v lattices >/dev/null && exec lattices relay; '
_RELAY = shlex.join(["sh", "-c", _FIND + 'exec "$SHELL" -l -c "exec lattices relay"'])
_NOT_FOUND = 127
_REFUSALS = [
    (
        "HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY",
        "host_key_mismatch",
        "{host} showed a host key other than the one that ssh knows.",
        "Somebody may be posing as it. If it was reinstalled, `ssh {host}` says how to forget the old key.",
    ),
    (
        "Host key verification failed",
        "host_key_unknown",
        "ssh does not know the host key of {host}.",
        "Run `ssh {host}` once, and check the fingerprint.",
    ),
    (
        r"Permission denied \(|Too many authentication failures",
        "host_refused",
        "{host} refused the login: {said}",
        "`ssh {host}` must work without a prompt: use ssh-copy-id, and ssh-add for a key with a passphrase.",
    ),
    ("", "host_unreachable", "Could not reach {host}: {said}", "Nothing was run. Check that `ssh {host}` works."),
]


class SshHost(Host):
    kind = "ssh"

    def __init__(self, name: str, login: Login, setup: Callable[[], tuple[str, str | None]]) -> None:
        """`setup` gives ssh's config file and the path of `lattices` on the host, where the user has named them."""
        super().__init__(name)
        self._login = login
        self._setup = setup
        self._trunk: Trunk | None = None
        self._dialling: asyncio.Task[Trunk] | None = None
        self._keeping: asyncio.Task[None] | None = None

    async def connect(self, greeting: dict[str, Any], env: Mapping[str, str]) -> Circuit:
        while not self._trunk or self._trunk.carrying.done():
            if not self._dialling or self._dialling.done():
                self._dialling = asyncio.create_task(self._dial(env))
                may_fail_unseen(self._dialling)
            await asyncio.shield(self._dialling)
        return self._trunk.open(greeting)

    async def close(self) -> None:
        tasks = [each for each in (self._dialling, self._trunk and self._trunk.carrying) if each]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, *filter(None, [self._keeping]), return_exceptions=True)

    async def _dial(self, callers: Mapping[str, str]) -> Trunk:
        ssh = await self._start(callers)
        assert ssh.stdin and ssh.stdout and ssh.stderr
        complaints = asyncio.create_task(_last_words(ssh.stderr))
        try:
            async with asyncio.timeout(TO_CONNECT):
                if (version := await _banner(ssh.stdout)) is None:
                    raise self._refusal(await ssh.wait(), await complaints)
            require_version(self.name, version)
        except BaseException as error:
            await _end(ssh, complaints)
            if isinstance(error, TimeoutError | ValueError):
                raise self._refusal(None, f"Lattices did not answer there within {TO_CONNECT} seconds.") from None
            raise
        pipe = ssh.stdin
        self._trunk = trunk = Trunk(self.name, ssh.stdout, lambda data: None if pipe.is_closing() else pipe.write(data))

        async def keep() -> None:
            await asyncio.wait([trunk.carrying])
            await _end(ssh, complaints)

        self._keeping = asyncio.create_task(keep())
        return trunk

    async def _start(self, callers: Mapping[str, str]) -> asyncio.subprocess.Process:
        env = await self._login.environment()
        env["PATH"] = f"{os.environ.get('PATH') or env['PATH']}:{env['PATH']}"  # the ssh that the user's shell runs
        env |= {name: callers[name] for name in ["SSH_AUTH_SOCK"] if name in callers}
        config, command = self._setup()
        options = [*_OPTIONS, *(["-F", os.path.expanduser(config)] if config else [])]
        relay = shlex.join([command.removeprefix("~/"), "relay"]) if command else _RELAY
        argv = [programs.require("ssh", env), *options, "--", self.name, relay]
        return await asyncio.create_subprocess_exec(
            *argv, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True, limit=1 << 20
        )

    def _refusal(self, status: int | None, complaints: str) -> LatticesError:
        if status == _NOT_FOUND:
            hint = f"Install it there, or say where it is: lattices hosts add {self.name} --command PATH"
            return LatticesError("host_not_installed", f"{self.name} has no `lattices` command.", hint)
        said = printable((complaints.strip().splitlines() or ["ssh ended."])[-1])[:300]
        _, code, *texts = next(each for each in _REFUSALS if re.search(each[0], complaints))
        return LatticesError(code, *(text.format(host=self.name, said=said) for text in texts))


async def _banner(output: asyncio.StreamReader) -> str | None:
    """The relay's version, after whatever the login's scripts print."""
    while line := await output.readline():
        if BANNER in line:
            return line.partition(BANNER)[2].decode(errors="replace").strip()
    return None


async def _last_words(errors: asyncio.StreamReader) -> str:
    said = b""
    while chunk := await errors.read(4096):
        said = (said + chunk)[-4096:]
    return said.decode(errors="replace")


async def _end(ssh: asyncio.subprocess.Process, complaints: asyncio.Task[str]) -> None:
    """With its group, which holds any ProxyCommand."""
    complaints.cancel()
    if ssh.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(ssh.pid, signal.SIGKILL)
    with contextlib.suppress(TimeoutError):  # a master connection of the user's can hold the pipes open
        await asyncio.wait_for(ssh.wait(), 1)
