"""Reading a tab's console and network logs. Neither waits for the page, so both work while it is stuck."""

import asyncio

from msgspec.structs import replace

from lattices.core.api import LatticesError, Model, Text, job
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.logs import ConsoleMessage, Level, Request, Secrets
from lattices.core.browser.sessions import Visit
from lattices.core.browser.tab import Tab

LONGEST_BODY = 16_000


class Console(Model):
    when_none = "The console is empty."

    messages: list[ConsoleMessage]


class PageRequest(Model):
    """One request. `ms` is absent until it has ended."""

    id: int
    method: str
    url: str
    type: str
    status: int | None = None
    failure: str | None = None
    ms: int | None = None

    def __str__(self) -> str:
        outcome = " ".join(str(each) for each in (self.status, self.failure) if each) or "pending"
        took = "" if self.ms is None else f" {self.ms}ms"
        return f"{self.id} {self.method} {self.url[:300]} {self.type} {outcome}{took}"


class NetworkLog(Text):
    requests: list[PageRequest]


async def _tab(visit: Visit) -> Tab:
    if tab := visit.chosen():
        return tab
    async with visit.turn():
        return await visit.tab()


@job
async def console(visit: Visit, levels: list[Level], limit: int, clear: bool) -> Console:
    tab = await _tab(visit)
    secrets, chosen = tab.family.secrets, [each for each in tab.console if not levels or each.level in levels][-limit:]
    if clear:
        tab.console.clear()
    return Console(
        [
            replace(each, text=secrets.out_of(each.text), source=each.source and secrets.out_of_url(each.source))
            for each in chosen
        ]
    )


@job
async def network(visit: Visit, find: str, failed: bool, limit: int, number: int | None, clear: bool) -> NetworkLog:
    tab = await _tab(visit)
    secrets, requests = tab.family.secrets, list(tab.network.requests)
    if clear:
        tab.network.requests.clear()
    if number is not None:
        if not (request := next((each for each in requests if each.number == number), None)):
            raise LatticesError(
                "request_not_found", f"The log has no request {number}.", "Call without id to list them."
            )
        return NetworkLog(await _in_full(request, secrets), [_exchange(request, secrets)])
    requests = [each for each in requests if not each.url.startswith("data:")]  # such as icons of Chrome's own controls
    listed = [_exchange(each, secrets) for each in requests if not failed or each.failure or (each.status or 0) >= 400]
    listed = [each for each in listed if find.lower() in each.url.lower()][-limit:]
    return NetworkLog("\n".join(map(str, listed)) or "No requests.", listed)


def _exchange(request: Request, secrets: Secrets) -> PageRequest:
    about = (request.kind.lower(), request.status, request.failure, request.ms)
    return PageRequest(request.number, request.method, secrets.out_of_url(request.url), *about)


async def _in_full(request: Request, secrets: Secrets) -> str:
    """What was posted is never shown: it is where passwords travel."""
    try:
        reply = await asyncio.wait_for(request.wire.send("Network.getResponseBody", requestId=request.id), 5)
        body = "(binary)" if reply["base64Encoded"] else reply["body"]
    except (ProtocolError, TimeoutError):
        body = "(the browser does not have the body)"
    headers = (("> ", request.sent), ("< ", request.received))
    lines = [f"{mark}{name}: {secrets.out_of_url(value)}" for mark, each in headers for name, value in each.items()]
    clipped = secrets.out_of(body)[:LONGEST_BODY] + f"\n… of {len(body)} characters" * (len(body) > LONGEST_BODY)
    return "\n".join([str(_exchange(request, secrets)), *lines, "", clipped])
