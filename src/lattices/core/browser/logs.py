"""What a tab has printed and requested."""

import itertools
import re
from collections import deque
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, quote_plus

from lattices.core.api import Model
from lattices.core.browser.devtools import Json, Wire

Level = Literal["debug", "log", "info", "warning", "error"]

MOST_KEPT = 1000
HIDDEN = "<hidden>"
_LONGEST_TEXT = 2000
_LEVELS: dict[str, Level] = {
    "verbose": "debug",
    "debug": "debug",
    "info": "info",
    "warning": "warning",
    "error": "error",
    "assert": "error",
}
#: The kinds of request whose answer may change what the page shows.
_AWAITED = ("Document", "Fetch", "Script", "Stylesheet", "XHR")
_SECRET_HEADER = re.compile(r"cookie|auth|token|secret|key|session|csrf|xsrf", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"([?&#][^=&#\s]*(?:password|passwd|pwd)[^=&#\s]*=)[^&#\s]+", re.IGNORECASE)


class Secrets:
    """The passwords that were filled in, which a page may repeat in an address or on its console."""

    def __init__(self) -> None:
        self._spellings: deque[str] = deque(maxlen=150)

    def add(self, password: str) -> None:
        self._spellings.extend({password, quote(password, safe=""), quote_plus(password)} - {"", *self._spellings})

    def out_of_url(self, url: str) -> str:
        for each in self._spellings:
            url = re.sub(rf"(?<==){re.escape(each)}(?=[&#]|$)", HIDDEN, url)
        url = re.sub(r"^(\w+://[^/:@]*:)[^/@]*@", rf"\1{HIDDEN}@", url)
        return _SECRET_PARAMETER.sub(rf"\1{HIDDEN}", url)[:_LONGEST_TEXT]

    def out_of(self, text: str) -> str:
        for each in sorted(self._spellings, key=len, reverse=True):  # one may be the beginning of another
            text = re.sub(rf"(?<!\w){re.escape(each)}(?!\w)", HIDDEN, text)
        return text


class ConsoleMessage(Model):
    """`earlierPage` marks one from a page that the tab has since left or reloaded."""

    level: Level
    text: str
    source: str | None = None
    earlier_page: bool | None = None


def message_in(method: str, params: Json) -> ConsoleMessage | None:
    match method:
        case "Runtime.consoleAPICalled":
            level, text = params["type"], " ".join(map(_printed, params["args"]))
            place: Json = next(iter(params.get("stackTrace", {}).get("callFrames", ())), {})
        case "Runtime.exceptionThrown":
            place = params["exceptionDetails"]
            level, text = "error", f"{place['text']} {_printed(place.get('exception', {}))}"
        case "Log.entryAdded":
            place = params["entry"]
            level, text = place["level"], place["text"]
        case _:
            return None
    line = f":{place['lineNumber'] + 1}" if "lineNumber" in place else ""
    source = place["url"][:200] + line if place.get("url") else None
    return ConsoleMessage(_LEVELS.get(level, "log"), text[:_LONGEST_TEXT], source)


def _printed(thing: Json) -> str:
    if "value" in thing:
        value = thing["value"]
        return value if isinstance(value, str) else "null" if value is None else str(value).lower()
    if (preview := thing.get("preview")) and thing.get("subtype") in (None, "array"):
        is_array = thing.get("subtype") == "array"
        parts = [f"{each['name']}: " * (not is_array) + each.get("value", "…") for each in preview["properties"]]
        return ("[{}]" if is_array else "{{{}}}").format(", ".join(parts + ["…"] * preview["overflow"]))
    return str(thing.get("description") or thing.get("type", ""))


@dataclass
class Request:
    number: int
    id: str
    wire: Wire
    method: str
    url: str
    kind: str
    started: float
    sent: dict[str, str]
    received: dict[str, str] = field(default_factory=dict)
    status: int | None = None
    failure: str | None = None
    ms: int | None = None

    @property
    def is_awaited(self) -> bool:
        """A fetch may never finish unless the page reads its body, so hooks.js waits for that part."""
        return self.kind in _AWAITED and (self.kind != "Fetch" or self.status is None)


def _without_secrets(headers: dict[str, str]) -> dict[str, str]:
    return {name: HIDDEN if _SECRET_HEADER.search(name) else value[:500] for name, value in headers.items()}


class Network:
    def __init__(self) -> None:
        self.requests: deque[Request] = deque(maxlen=MOST_KEPT)
        self.count = 0
        #: How many of them were of a kind that is waited for.
        self.awaited_count = 0
        self._open: dict[str, Request] = {}

    def heard(self, wire: Wire, method: str, params: Json) -> None:
        request = self._open.get(params.get("requestId", ""))
        if method == "Network.requestWillBeSent":
            if request:
                request.status = params.get("redirectResponse", {}).get("status")
                self._end(request, params)
            self._begin(wire, params)
        elif request and method == "Network.responseReceived":
            request.status, request.received = (
                params["response"]["status"],
                _without_secrets(params["response"]["headers"]),
            )
            if params["response"]["mimeType"] == "text/event-stream":
                request.kind = "EventSource"
        elif request and method in ("Network.loadingFinished", "Network.loadingFailed"):
            request.failure = params.get("errorText")
            self._end(request, params)

    def awaited(self, since: int) -> list[Request]:
        """The unanswered requests that began after the count was `since`."""
        return [each for each in self._open.values() if each.number > since and each.is_awaited]

    def refused(self, since: int) -> list[Request]:
        """The page's own calls that began after the count was `since`, and got an error status."""
        recent = itertools.takewhile(lambda each: each.number > since, reversed(self.requests))
        return [each for each in recent if each.kind in ("Fetch", "XHR") and (each.status or 0) >= 400][::-1]

    def left_page(self, for_document: str) -> None:
        """Chrome reports no end for the requests of a page that has been left."""
        self._open = {key: each for key, each in self._open.items() if key == for_document}

    def _begin(self, wire: Wire, params: Json) -> None:
        self.count += 1
        sent, key = params["request"], params["requestId"]
        about = (sent["method"], sent["url"][:_LONGEST_TEXT], params.get("type", "Other"), params["timestamp"])
        self._open[key] = Request(self.count, key, wire, *about, _without_secrets(sent["headers"]))
        self.requests.append(self._open[key])
        self.awaited_count += self._open[key].is_awaited
        if len(self._open) > MOST_KEPT:
            del self._open[next(iter(self._open))]

    def _end(self, request: Request, params: Json) -> None:
        request.ms = round(1000 * (params["timestamp"] - request.started))
        del self._open[request.id]
