"""The helper processes."""

import importlib
import importlib.util
import os
import re
import shlex
import sys

from lattices.core.api import Call, LatticesError, Model, suggest, verb
from lattices.core.api.services import Services
from lattices.core.host import programs
from lattices.core.host.login import Login
from lattices.core.host.supervisor import HELPERS, Helper

#: How an installer gets out, which often only an interactive shell or a container says, and not the login.
_OF_THE_NETWORK = re.compile(r"SSL_CERT_(FILE|DIR)|PIP_CERT|REQUESTS_CA_BUNDLE|(?i:(https?|all|no)_proxy)")


class HelperStatus(Model):
    """A helper. `pid` is null while it is not running."""

    columns = "name installed pid serves"

    name: str
    installed: bool
    pid: int | None
    serves: str

    @classmethod
    def of(cls, helper: type[Helper]) -> "HelperStatus":
        return cls(helper.name, helper.installed(), helper.pid(), helper.serves)


class HelperList(Model):
    helpers: list[HelperStatus]


def _named(name: str) -> type[Helper]:
    if name not in HELPERS:
        hint = suggest(name, HELPERS, f"The helpers are: {', '.join(HELPERS)}.")
        raise LatticesError("helper_not_found", f"There is no helper {name[:100]!r}.", hint, list(HELPERS))
    return HELPERS[name]


def _requirements(extra: str | None) -> list[str]:
    """What the core or one of its extras depends on, from the installed package's own metadata."""
    from importlib import metadata

    declared = metadata.requires("lattices-workspace") or []
    if not extra:
        return [each for each in declared if "extra ==" not in each]
    return [each.partition(";")[0] for each in declared if re.search(rf"extra == ['\"]{extra}['\"]", each)]


def _installer(env: programs.Environment, helper: type[Helper]) -> list[str]:
    """An environment that uv made has no pip, and uv is often on PATH only in an interactive shell."""
    if uv := programs.which("uv", env) or programs.which("uv", os.environ):
        return [uv, "pip", "install", "--python", sys.executable]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    raise LatticesError(
        "install_failed",
        f"The {helper.name} helper was not installed: uv is not on PATH, and this install has no pip.",
        f"Run: {shlex.join(['uv', 'pip', 'install', '--python', sys.executable, *_requirements(helper.extra)])}",
    )


@verb("helpers.list", listing="rare")
async def list_helpers() -> HelperList:
    """See which helper processes are installed and running.

    $ lattices helpers list
    """
    return HelperList([HelperStatus.of(each) for each in HELPERS.values()])


@verb("helpers.install", changes=True, who="person", positional=("name",))
async def install(call: Call, login: Login, name: str) -> HelperStatus:
    """Install the libraries that a helper lacks, beside Lattices, with uv or pip.

    name: The helper.

    $ lattices helpers install action
    """
    helper = _named(name)
    if not helper.installed():
        env, wanted = await login.environment(), _requirements(helper.extra)
        installer = _installer(env, helper)
        call.progress(f"Installing {', '.join(wanted)}")
        network = {name: value for name, value in os.environ.items() if _OF_THE_NETWORK.fullmatch(name)}
        done = await programs.run([*installer, *wanted], network | env, timeout=1800)
        importlib.invalidate_caches()
        if done.code:
            message = f"The {name} helper was not installed: {done.errors.strip()[-500:]}"
            raise LatticesError("install_failed", message, "Mend that and call again, or reinstall Lattices.")
    return HelperStatus.of(helper)


@verb("helpers.start", changes=True, who="person", positional=("name",))
async def start(services: Services, name: str) -> HelperStatus:
    """Start a helper now, rather than at the first call that needs it.

    name: The helper.

    $ lattices helpers start action
    """
    await services.get(helper := _named(name)).connect()
    return HelperStatus.of(helper)


@verb("helpers.stop", destructive=True, who="person", positional=("name",))
async def stop(services: Services, name: str | None = None) -> HelperList:
    """End a helper, or all of them. The next call that needs one starts it again.

    name: The helper; every one by default.

    $ lattices helpers stop action
    """
    for helper in [_named(name)] if name else HELPERS.values():
        await services.get(helper).stop()
    return await list_helpers()
