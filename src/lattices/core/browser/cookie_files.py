"""Exported cookies: a Netscape cookies.txt, or the JSON of a browser extension, Playwright or Selenium."""

import json
from collections.abc import Iterator
from pathlib import Path

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser.profiles import Cookie
from lattices.core.host import configs

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
_HTTP_ONLY = "#HttpOnly_"


class _Exported(msgspec.Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    host_only: bool | None = None
    same_site: str | None = None
    expires: float | None = None
    expiration_date: float | None = None
    expiry: float | None = None

    def cookie(self) -> Cookie:
        domain = self.domain if self.host_only is None else "." * (not self.host_only) + self.domain.lstrip(".")
        same_site = _SAME_SITE.get((self.same_site or "").lower())
        expires = self.expires or self.expiration_date or self.expiry or -1
        return Cookie(self.name, self.value, domain, self.path, self.secure, self.http_only, same_site, expires)


class _State(msgspec.Struct):
    cookies: list[_Exported]


def read(path: Path) -> list[Cookie]:
    cookies = _parsed(path)
    if not cookies or not all(each.domain.strip(". ") for each in cookies):
        raise configs.broken(path, 1, "a cookie has no domain" if cookies else "the file holds no cookies")
    return cookies


def _parsed(path: Path) -> list[Cookie]:
    if (content := configs.read_bytes(path)) is None:
        raise LatticesError(
            "file_not_found", f"There is no file {path}.", "Export the cookies from your browser first."
        )
    text = content.decode(json.detect_encoding(content), errors="replace")
    if text.lstrip().startswith("["):
        return [each.cookie() for each in configs.parse(path, content, list[_Exported])]
    if text.lstrip().startswith("{"):
        return [each.cookie() for each in configs.parse(path, content, _State).cookies]
    return list(_netscape(path, text))


def _netscape(path: Path, text: str) -> Iterator[Cookie]:
    for number, line in enumerate(text.splitlines(), 1):
        entry = line.strip(" ").removeprefix(_HTTP_ONLY)
        if not entry.strip() or entry.startswith("#"):
            continue
        try:
            domain, subdomains, folder, secure, expires, name, *value = entry.split("\t")
            host_only, is_secure = subdomains.upper() != "TRUE", secure.upper() == "TRUE"
            until = float(expires or 0)
        except ValueError:
            raise configs.broken(path, number, "this is not a cookie's seven fields, separated by tabs") from None
        http_only = line.lstrip().startswith(_HTTP_ONLY)
        yield _Exported(
            name, value[0] if value else "", domain, folder, is_secure, http_only, host_only, None, until
        ).cookie()


def of_domains(cookies: list[Cookie], domains: list[str]) -> list[Cookie]:
    """The cookies of these domains and their subdomains."""
    endings = tuple("." + each.lower().lstrip(".") for each in domains)
    return [each for each in cookies if f".{each.domain.lower()}".endswith(endings)]
