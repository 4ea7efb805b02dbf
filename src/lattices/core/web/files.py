"""The page's files, which are all that an unpaired browser gets."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

_PAGES_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    # Agents are kept from the pages. Whatever else they open in a tab must not lend their scripts our origin.
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Server": "Lattices",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}


class File(NamedTuple):
    content: bytes
    type: str

    @property
    def headers(self) -> dict[str, str]:
        policy = {"Content-Security-Policy": _PAGES_POLICY} if self.type.startswith("text/html") else {}
        return HEADERS | policy | {"Content-Type": self.type}


@cache
def files() -> dict[str, File]:
    """By the path of their URL."""
    return {
        "/" + each.name.removesuffix("index.html").removesuffix(".html"): File(
            each.read_bytes(), f"{_TYPES[each.suffix]}; charset=utf-8"
        )
        for each in sorted(Path(__file__).with_name("static").iterdir())
        if each.suffix in _TYPES
    }


@cache
def build() -> str:
    """Changes with any file, which tells a page left open across an upgrade to reload."""
    return hashlib.sha256(b"".join(each.content for each in files().values())).hexdigest()[:12]
