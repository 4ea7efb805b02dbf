"""What the daemon tells Action about whoever makes a browser call."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec

from lattices.core.api import LatticesError
from lattices.core.link import home

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
ProfileName = Annotated[str, msgspec.Meta(pattern=rf"^{NAME}$(?!\n)")]
_SHARED_WITH_COMPANION = ("PROFILE", "PROFILE_ROOT", "PROFILE_DIR")


class Options(msgspec.Struct, rename="upper", omit_defaults=True):
    """A connection's `ACTION_BROWSER_*` variables."""

    profile: ProfileName | None = None
    profile_root: str = ""
    profile_dir: str = ""
    session: ProfileName | None = None
    session_dir: str = ""
    artifact_dir: str = ""
    debug_port: Annotated[int, msgspec.Meta(ge=0, le=65_535)] = 0
    idle_timeout_ms: Annotated[int, msgspec.Meta(ge=0, le=1 << 40)] = 900_000
    shutdown_timeout_ms: Annotated[int, msgspec.Meta(ge=0, le=1 << 40)] = 4000
    chrome_app: str = ""

    @classmethod
    def of(cls, env: Mapping[str, str]) -> "Options":
        given = {name: env[key] for name in _SHARED_WITH_COMPANION if (key := f"ACTION_CHROME_COMPANION_{name}") in env}
        given |= {key.removeprefix("ACTION_BROWSER_"): env[key] for key in env if key.startswith("ACTION_BROWSER_")}
        try:
            return msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            problem = re.sub(r"(.*) - at `\$\.(\w+)`", r"ACTION_BROWSER_\2: \1.", str(error))
            raise LatticesError("invalid_config", problem, "Mend the variable, or unset it.") from None

    @property
    def profiles(self) -> Path:
        return Path(self.profile_root or home.path("browser", "profiles"))

    @property
    def claims(self) -> Path:
        return Path(self.session_dir or home.browser_claims())

    def folder_of(self, profile: str | None) -> Path | None:
        """Where a profile's logins are kept. With no name, the profile that the variables choose, if they do."""
        if self.profile_dir:
            if profile not in (None, self.profile, Path(self.profile_dir).name):
                message = "ACTION_BROWSER_PROFILE_DIR fixes this connection's profile."
                raise LatticesError("profile_fixed", message, "Unset it to switch profiles.")
            return Path(self.profile_dir)
        name = profile or self.profile
        return self.profiles / name if name else None


class Screen(msgspec.Struct):
    """A hidden desktop, and the variables that put a program on it."""

    name: str
    env: dict[str, str]


class Caller(msgspec.Struct, omit_defaults=True):
    options: Options
    agent: str | None = None
    #: The number of the daemon's connection, whose end releases its claim. The CLI's is 0, which never ends.
    connection: int = 0
    pid: int | None = None
    tab: str | None = None
    #: The only origins that the caller may reach, when there are any.
    origins: tuple[str, ...] = ()
    local_pages: bool = False
    #: Where downloads land.
    folder: str = ""

    @property
    def key(self) -> tuple[str | None, str | None]:
        """Callers with one key share a session."""
        return self.agent, self.options.session
