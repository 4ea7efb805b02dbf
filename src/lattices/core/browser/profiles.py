"""A named profile is a file of logins. No browser locks it, so any number of them can start from it at once."""

import time
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.host.files import write_atomically

FORMAT = 1
FILE = "logins.json"
MOST_ORIGINS = 40


class Cookie(msgspec.Struct, rename="camel", omit_defaults=True):
    """As the DevTools protocol has it. A domain with a leading dot takes in its subdomains."""

    name: str
    value: str
    domain: str
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None
    #: Seconds since 1970, or -1 for a session's cookie.
    expires: float = -1
    partition_key: dict[str, Any] | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return self.domain, self.path, self.name, str(self.partition_key)

    @property
    def expired(self) -> bool:
        return 0 <= self.expires < time.time()


class Storage(msgspec.Struct):
    origin: str
    local: dict[str, str]
    databases: list[Any]


class Logins(msgspec.Struct):
    version: int = FORMAT
    cookies: list[Cookie] = []
    #: The most recently changed is last.
    origins: list[Storage] = []

    def with_changes(self, was: "Logins", now: "Logins") -> "Logins":
        """These logins, with what one browser changed. What other browsers saved in the meantime stays."""
        old, new = ({each.key: each for each in logins.cookies} for logins in (was, now))
        cookies = {each.key: each for each in self.cookies if each.key in new or each.key not in old}
        cookies |= {key: each for key, each in new.items() if old.get(key) != each}
        changed = {each.origin: each for each in now.origins if each not in was.origins}
        origins = [each for each in self.origins if each.origin not in changed] + list(changed.values())
        kept = [each for each in origins if each.local or each.databases][-MOST_ORIGINS:]
        return Logins(FORMAT, [each for each in cookies.values() if not each.expired], kept)


def read(folder: Path) -> Logins:
    path = folder / FILE
    try:
        logins = msgspec.json.decode(path.read_bytes(), type=Logins)
    except FileNotFoundError:
        return Logins()
    except ValueError as error:
        raise LatticesError(
            "storage_failed", f"{path} is damaged: {error}.", "Move it away, and sign in again."
        ) from None
    if logins.version > FORMAT:
        raise LatticesError("storage_too_new", f"{path} was written by a newer Lattices.", "Upgrade this one.")
    return logins


def update(folder: Path, was: Logins, now: Logins) -> None:
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    write_atomically(folder / FILE, msgspec.json.encode(read(folder).with_changes(was, now)))


def names(root: Path) -> list[str]:
    return sorted(each.parent.name for each in root.glob(f"*/{FILE}"))
