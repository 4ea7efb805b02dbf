"""What a typed address means, and whether a caller may go there. Nothing here does I/O."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from lattices.core.api import LatticesError

#: `example.com`, `*.example.com`, `localhost:3000` or `https://example.com`.
ORIGIN = r"^(https?://)?((\*\.)?[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?/?$"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))")
_WEB = re.compile(r"(blob:)?https?:|data:|about:blank(?:[?#]|$)", re.IGNORECASE)


def completed(typed: str) -> str:
    """An address without a scheme gets https, or http on this machine, where servers seldom have a certificate."""
    url = typed.strip()
    if _SCHEME.match(url):
        return url
    try:
        host = urlsplit(f"//{url}").hostname or ""
    except ValueError:
        host = ""
    if not host or " " in host or host.startswith("."):
        hint = "Give one such as https://example.com or localhost:3000."
        raise LatticesError("invalid_params", f"{typed[:100]!r} is not an address.", hint)
    return f"{'http' if _is_local(host) else 'https'}://{url}"


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def require_web(url: str) -> None:
    if not _WEB.match(url):
        hint = "Serve the folder over HTTP, or ask the person to set browser.allowLocalPages."
        raise LatticesError("url_not_allowed", f"Agents may open only web pages, not {url[:100]}.", hint)


def outside_list(url: str) -> LatticesError:
    hint = "Ask the person to add its origin to the setting browser.allowedOrigins."
    return LatticesError("origin_not_allowed", f"{url[:200]} is outside the allowed origins.", hint)


def bypass_rules(origins: Iterable[str]) -> str:
    """The origins as exceptions to a proxy, in Chrome's syntax. Loopback is otherwise always an exception."""
    return ";".join(["<-loopback>", *(rule for each in origins for rule in _rules(each.rstrip("/")))])


def _rules(origin: str) -> Iterator[str]:
    scheme, _, host = origin.rpartition("://")
    if not scheme:
        yield host
        return
    port = "" if re.search(r":[0-9]+$", host) else ":443" if scheme == "https" else ":80"
    yield from (f"{each}://{host}{port}" for each in (scheme, scheme.replace("http", "ws")))
