"""Reaching another machine's gateway. Nothing is sent to it before its key has been compared with the pinned one."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, Self

import aiohttp
import msgspec

from lattices.core.api import LatticesError
from lattices.core.gateway import protocol
from lattices.core.gateway.protocol import Knock, Listening, Paired, Pin, Welcome
from lattices.core.link.messages import decode_message, encode_request
from lattices.core.remote.circuits import Circuit
from lattices.core.remote.hosts import require_version
from lattices.core.remote.listener import give_up_after

_TO_CONNECT = 10
_LONGEST_REPLY = 1 << 26


class _Answer(msgspec.Struct):
    result: Paired | None = None
    error: dict[str, Any] = {}


def _session(at: Listening) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(ssl=aiohttp.Fingerprint(bytes.fromhex(at.key)))
    timeout = aiohttp.ClientTimeout(connect=_TO_CONNECT)
    return aiohttp.ClientSession(f"https://{at.address}:{at.port}", connector=connector, timeout=timeout)


@contextlib.contextmanager
def _reaching(name: str, at: Listening) -> Iterator[None]:
    try:
        yield
    except aiohttp.ServerFingerprintMismatch:
        message = f"{name}, at {at.address}:{at.port}, showed a key other than the pinned one. Nothing was sent to it."
        hint = "Somebody may be posing as it. If it was reinstalled, pair again with a new invitation."
        raise LatticesError("host_key_mismatch", message, hint) from None
    except (aiohttp.ClientError, OSError, ValueError, TypeError):
        message = f"The gateway of {name} did not answer at {at.address}:{at.port}."
        hint = "Nothing was run. Check `lattices gateway status` there, and its firewall."
        raise LatticesError("host_unreachable", message, hint) from None


async def knock(name: str, at: Listening, asking: Knock) -> Paired:
    """Use an invitation, and wait for the person on the host."""
    with _reaching(name, at):
        async with _session(at) as session, asyncio.timeout(protocol.PAIRING_SECONDS + 2 * _TO_CONNECT):
            reply = await session.post(f"/v{protocol.VERSION}/pair", data=msgspec.json.encode(asking))
            answer = msgspec.json.decode(await reply.read(), type=_Answer)
        if not answer.result:
            raise LatticesError(**answer.error)
        return answer.result


class Wire:
    """A WebSocket that the host has let in. It carries one circuit."""

    def __init__(
        self, name: str, session: aiohttp.ClientSession, socket: aiohttp.ClientWebSocketResponse, grant: list[str]
    ) -> None:
        #: As it was when the connection opened.
        self.grant = grant
        self._unsent = asyncio.Queue[bytes]()
        self._socket = socket
        self._carrying = asyncio.create_task(self._carry(session))
        # Not by cancelling: a task that has not begun would never close the session.
        self.circuit = Circuit(name, self._send, lambda: self._unsent.put_nowait(b""))

    @classmethod
    async def open(cls, name: str, pin: Pin) -> Self:
        async with contextlib.AsyncExitStack() as opened:
            session = await opened.enter_async_context(_session(pin))
            with _reaching(name, pin):
                async with asyncio.timeout(2 * _TO_CONNECT):
                    headers = {"Authorization": f"Bearer {pin.token}"}
                    path = f"/v{protocol.VERSION}"
                    socket = await session.ws_connect(path, headers=headers, max_msg_size=_LONGEST_REPLY)
                    first = decode_message(await socket.receive_str())
                first.unwrap()
                welcome = msgspec.convert(first.params, Welcome)
            require_version(name, welcome.version)
            if connection := socket.get_extra_info("socket"):
                give_up_after(connection, welcome.link_timeout)
            opened.pop_all()
        return cls(name, session, socket, welcome.grant)

    def greeted(self, greeting: dict[str, Any]) -> Circuit:
        """The greeting's reply is not waited for, so the first call costs one round trip."""
        self._send(encode_request(None, "daemon.hello", greeting))
        return self.circuit

    def _send(self, line: bytes) -> None:
        if len(line) > protocol.LONGEST_MESSAGE:
            message = f"A message to a gateway may be {protocol.LONGEST_MESSAGE >> 20} MiB at most."
            raise LatticesError("message_too_large", message, "Nothing was run. Send less in one call.")
        self._unsent.put_nowait(line)

    async def _carry(self, session: aiohttp.ClientSession) -> None:
        reading = asyncio.create_task(self._read())
        try:
            with contextlib.suppress(aiohttp.ClientError, OSError):
                while line := await self._unsent.get():
                    await self._socket.send_frame(line, aiohttp.WSMsgType.TEXT)
        finally:
            self.circuit.lose()
            reading.cancel()
            await session.close()

    async def _read(self) -> None:
        try:
            while (message := await self._socket.receive()).type is aiohttp.WSMsgType.TEXT:
                self.circuit.received(message.data.encode())
        finally:
            self.circuit.close()
