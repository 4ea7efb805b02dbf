"""Running a caller's verb on one host, or on several at once."""

import asyncio
import contextlib
import dataclasses
import zlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, Peer, Service, verb
from lattices.core.api.router import Router
from lattices.core.api.verbs import Verb
from lattices.core.domains.hosts.directory import Directory
from lattices.core.domains.hosts.returning import SAVES, Returns, destination
from lattices.core.domains.hosts.serving import Served, files_of
from lattices.core.link.errors import RETIRING
from lattices.core.link.frames import SILENCE
from lattices.core.link.hello import LOCAL
from lattices.core.link.line import ATTEMPTS
from lattices.core.remote.circuits import Circuit

MOST_HOSTS = 256
#: Seconds that one host may keep back the results of the others.
PATIENCE = 300
_decode_served = msgspec.json.Decoder(Served).decode


class HostError(Model):
    code: str
    message: str
    hint: str

    @classmethod
    def of(cls, error: LatticesError) -> "HostError":
        return cls(error.code, error.message, error.hint)

    def __str__(self) -> str:
        return f"{self.message} ({self.code})\n{self.hint}".strip()


class HostResult(Model):
    """One host's `result`, or else its `error`."""

    host: str
    result: Any = None
    error: HostError | None = None

    def __str__(self) -> str:
        return f"{self.host}:"


class HostResults(Model):
    """One entry for each host, in the order in which they were named."""

    results: list[HostResult]

    def parts(self) -> list[Model]:
        return [part for each in self.results for part in (each, each.error or each.result)]

    def fell_short(self) -> bool:
        return any(each.error or each.result.fell_short() for each in self.results)


def pauses() -> Iterator[float]:
    """Seconds to wait before each attempt to reach a host again."""
    yield from (0.2, 1, 2, 4, 8, 15)
    while True:
        yield 30


@contextlib.asynccontextmanager
async def within(seconds: float, host: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        message = f"{host} did not answer within {seconds:g} seconds. The call was cancelled, but may have run."
        raise LatticesError("timeout", message, "See what it did before you repeat it.") from None


def _here(call: Call) -> Call:
    return Call(dataclasses.replace(call.peer, host=None), call.progress) if call.peer.host else call


class Forwarder(Service):
    def __init__(self, router: Router, directory: Directory, returns: Returns) -> None:
        self._router = router
        self._directory = directory
        self._returns = returns
        #: Tasks that subscribe a caller again when its link comes back.
        self._renewals: dict[tuple[Peer, str], asyncio.Task[None]] = {}

    async def run(self, call: Call, host: str, found: Verb, params: dict[str, Any], *, among_others: bool) -> Any:
        self._directory.host(host)  # its name is about to be part of a file's
        wanted = None
        if found.name in SAVES and (path := (params := dict(params)).pop("path", None)):
            wanted = destination(call, found.name, path, host if among_others else None)
        circuit, reply = await self._send(call, host, {"method": found.name, "params": params})
        try:
            served = _decode_served(reply)
            raw, brought = await self._returns.bring(circuit, served, wanted, call)
            if found.name.startswith("events."):
                self._keep_subscribed(call.peer, circuit, msgspec.json.decode(raw)["events"])
            if call.peer.surface not in ("cli", "mcp") and not among_others:
                return msgspec.Raw(raw)
            result = self._typed(raw, found.signature.result, served.kind)
            if not {path for path, _ in files_of(result)} <= brought:  # MCP would read and show that file of ours
                raise ValueError("it names a file that it did not send")
        except (ValueError, zlib.error) as error:
            message = f"{host} ran {found.name}, but its answer cannot be read: {error}."
            raise LatticesError("version_mismatch", message, "Install the same release on both machines.") from None
        return result

    async def fan_out(
        self, call: Call, hosts: list[str], method: str, params: dict[str, Any], timeout: float = PATIENCE
    ) -> HostResults:
        found, params = self._router.resolve(method, params)
        self._router.admit(found.name, params, call)
        if found.listing in ("stream", "internal") or found.name.startswith("hosts."):
            raise LatticesError("unsupported", f"{found.name} cannot go to several hosts.", "Name one, with --host.")
        if not 0 < len(hosts) <= MOST_HOSTS:
            raise LatticesError("invalid_params", f"A call goes to 1 to {MOST_HOSTS} hosts.", "hosts.add adds one.")

        async def one(host: str) -> HostResult:
            try:
                async with within(timeout, host):
                    if host == LOCAL:
                        return HostResult(host, await self._router.run(found.name, params, _here(call)))
                    return HostResult(host, await self.run(call, host, found, params, among_others=True))
            except LatticesError as error:
                return HostResult(host, error=HostError.of(error))

        return HostResults(await asyncio.gather(*map(one, dict.fromkeys(hosts))))

    def _typed(self, raw: bytes, declared: type[Model], kind: str) -> Any:
        """The result as the host's handler returned it, so that the CLI and MCP word it as they would there."""
        actual = next((each for each in declared.__subclasses__() if each.__name__ == kind), declared)
        result: Any = msgspec.json.decode(raw, type=actual)
        steps = getattr(result, "steps", None)
        for step in (result, *(steps if isinstance(steps, list) else ())):
            if getattr(step, "result", None) and (inner := self._router.verbs.get(getattr(step, "method", ""))):
                step.result = msgspec.convert(step.result, inner.signature.result)
        return result

    async def _send(self, call: Call, host: str, request: dict[str, Any]) -> tuple[Circuit, msgspec.Raw]:
        """Only a call that the host's daemon says it did not run is ever sent again."""
        for _ in range(ATTEMPTS):
            circuit = await self._directory.circuit(call.peer, host)
            try:
                return circuit, await circuit.call("hosts.serve", request, call.progress)
            except LatticesError as error:
                if error.code != RETIRING:
                    raise
            with contextlib.suppress(TimeoutError):  # if only a helper there was stopping, the circuit goes on
                await asyncio.wait_for(circuit.ended.wait(), SILENCE)
        # Our own callers take that code to be about this daemon.
        raise LatticesError("host_unreachable", f"The daemon on {host} is stopping.", "Nothing was run. Call again.")

    def _keep_subscribed(self, peer: Peer, circuit: Circuit, events: list[str]) -> None:
        key = peer, circuit.host
        if key in self._renewals:
            self._renewals[key].cancel()
        else:
            peer.on_close.append(lambda: self._renewals.pop(key).cancel())
        self._renewals[key] = asyncio.create_task(self._renew(peer, circuit, events))

    async def _renew(self, peer: Peer, circuit: Circuit, events: list[str]) -> None:
        while events:
            await circuit.ended.wait()
            for pause in pauses():
                await asyncio.sleep(pause)
                with contextlib.suppress(LatticesError):
                    circuit = await self._directory.circuit(peer, circuit.host)
                    await circuit.call("events.subscribe", {"events": events})
                    break


@verb("hosts.forward", listing="internal")
async def forward(call: Call, router: Router, forwarder: Forwarder, method: str, params: dict[str, Any]) -> Any:
    """Run a verb on the host that this connection's greeting named. The router sends such calls here."""
    host = call.peer.host or ""
    if "," not in host:
        return await forwarder.run(call, host, *router.resolve(method, params), among_others=False)
    if call.peer.surface == "sdk":
        raise LatticesError("invalid_host", "A connection has one host.", "hosts.call goes to several.")
    return await forwarder.fan_out(call, [each.strip() for each in host.split(",") if each.strip()], method, params)
