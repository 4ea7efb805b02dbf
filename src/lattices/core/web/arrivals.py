"""Where a request came from. A reverse proxy connects from this computer, but whoever is behind it does not."""

import ipaddress
from collections.abc import Collection
from typing import NamedTuple

from aiohttp import web

from lattices.core.api import LatticesError

_PROXIES_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "tailscale-", "cf-")


class Arrival(NamedTuple):
    proxied: bool
    address: str


def arrival(request: web.BaseRequest, own: Collection[str], proxy: str | None, *, stranger: bool) -> Arrival:
    """`own` are the door's origins. Any one sign of a proxy is enough, since some add no header and change `Host`."""
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    reading, named = request.method in ("GET", "HEAD"), f"{request.scheme}://{host}"
    marked = stranger or any(name.lower().startswith(_PROXIES_HEADERS) for name in request.headers)
    if not marked and named in own and (origin == named or (reading and origin is None)):
        return Arrival(False, request.remote or "")
    known = proxy and (origin == proxy or (reading and origin is None and host == proxy.partition("://")[2]))
    if known or (marked and reading):
        return Arrival(True, _client(request))
    if marked and not proxy:
        hint = "Run `lattices web --proxy` with this page's address on the computer."
        raise LatticesError("unpaired", "This request came through a proxy that Lattices was not told of.", hint)
    raise LatticesError("wrong_origin", "This is not the page's own address.", "Open the link you were given.")


def _client(request: web.BaseRequest) -> str:
    """The proxy's own word comes last. It is shown and counts wrong codes, and grants nothing."""
    said = ",".join(request.headers.getall("X-Forwarded-For", ())).rpartition(",")[2].strip()
    try:
        return str(ipaddress.ip_address(said))
    except ValueError:
        return "a proxy"
