"""The user's login environment: what launched programs get, whichever client happened to start the daemon."""

import asyncio
import logging
import os
import pwd
import re
import shlex

from lattices.core.api import LatticesError, Service
from lattices.core.host import programs, xdg
from lattices.core.link.hello import SEAT_VARIABLES

log = logging.getLogger(__name__)

# What describes the user and their session. The rest of the starter's environment, such as an agent's
# keys and marks or an activated virtualenv, belongs to the starter.
_OF_THE_USER = re.compile(
    r"HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|TZ|TMPDIR|TERMINAL|BROWSER|EDITOR|VISUAL|SSH_AUTH_SOCK|TMUX_TMPDIR"
    r"|LATTICES_HOME|ACCESSIBILITY_ENABLED|XMODIFIERS|(LC|XDG|GTK|GDK|GSK|GSETTINGS|QT|XCURSOR)_\w+"
)
_OF_THE_SHELL = ("_", "PWD", "OLDPWD", "SHLVL")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_MARK = "--lattices-environment--"


def own_variables() -> dict[str, str]:
    """The daemon's environment, less whatever places its starter on a hidden desktop."""
    hidden = (
        (*SEAT_VARIABLES, "TMUX_TMPDIR", "GDK_BACKEND", "QT_QPA_PLATFORM", "XDG_CONFIG_HOME")
        if "LATTICES_DESKTOP" in os.environ
        else ()
    )
    return {name: value for name, value in os.environ.items() if value and name not in hidden}


class Login(Service):
    def __init__(self) -> None:
        account = pwd.getpwuid(os.getuid())
        known = {"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name, "PATH": _SYSTEM_PATH}
        known["SHELL"] = account.pw_shell or "/bin/sh"
        self._seed = known | {name: value for name, value in own_variables().items() if _OF_THE_USER.fullmatch(name)}
        self._asking: asyncio.Task[dict[str, str]] | None = None

    async def environment(self) -> dict[str, str]:
        """What the login shell exports. It holds no display: a desk adds its own."""
        return dict(await asyncio.shield(self.prefetch()))

    def prefetch(self) -> asyncio.Task[dict[str, str]]:
        """Start the login shell, for a caller that has something else to wait for first."""
        self._asking = self._asking or asyncio.create_task(self._ask())
        return self._asking

    async def of_service_manager(self) -> dict[str, str]:
        """What the user's systemd holds now. Graphical sessions publish their display there."""
        runtime = str(xdg.runtime_folder(self._seed))
        systemctl = programs.which("systemctl", self._seed)
        if not (systemctl and os.path.exists(f"{runtime}/systemd/private")):
            return {}
        shown = await self._output([systemctl, "--user", "show-environment"], self._seed | {"XDG_RUNTIME_DIR": runtime})
        pairs = (line.partition("=") for line in shown.splitlines())
        return {name: value for name, _, value in pairs if not value.startswith("$'")}

    async def _ask(self) -> dict[str, str]:
        env = await self.of_service_manager() | self._seed
        printed = await self._output([env["SHELL"], "-l", "-c", f"echo {shlex.quote(_MARK)}; /usr/bin/env -0"], env)
        pairs = (entry.partition("=") for entry in printed.partition(_MARK + "\n")[2].split("\0") if entry)
        env |= {name: value for name, _, value in pairs if name not in _OF_THE_SHELL}
        # Folders that only an interactive shell adds are still worth searching, after the login's own.
        folders = f"{env['PATH']}:{os.environ.get('PATH', '')}".split(":")
        env["PATH"] = ":".join(dict.fromkeys(folder for folder in folders if os.path.isabs(folder)))
        env.setdefault("LANG", "C.UTF-8")
        return {name: value for name, value in env.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}

    async def _output(self, argv: list[str], env: dict[str, str]) -> str:
        try:
            return (await programs.run(argv, env, timeout=5)).output
        except (LatticesError, OSError) as error:
            log.warning("%s did not give the login environment: %s", argv[0], error)
            return ""
