"""The wire's messages, for clients that can afford to import msgspec."""

import os
from typing import Any

import msgspec

from lattices.core.link.errors import LatticesError


class Message(msgspec.Struct):
    """A reply or a notification. The result stays undecoded until its type is known."""

    id: int | None = None
    result: msgspec.Raw = msgspec.Raw()
    error: dict[str, Any] | None = None
    method: str | None = None
    params: Any = None

    def unwrap(self) -> msgspec.Raw:
        if self.error:
            raise LatticesError.from_wire(self.error)
        return self.result


decode_message = msgspec.json.Decoder(Message).decode


def encode_request(number: int | None, method: str, params: object) -> bytes:
    message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if number is None else {"id": number})
    return msgspec.json.encode(message, enc_hook=os.fspath) + b"\n"
