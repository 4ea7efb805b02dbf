"""The record of every workspace change."""

import contextlib
import secrets
import sqlite3
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

import msgspec

from lattices.core.api import Call, Model
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose
from lattices.core.domains.history.facts import FactChange
from lattices.core.domains.history.files import FileChange
from lattices.core.host.database import Database

MOST_RECEIPTS = 10_000
MOST_IN_A_REQUEST = 200
Status = Literal["ok", "planned", "undone", "expired"]

_request: ContextVar[tuple[str | None, str | None]] = ContextVar("request", default=(None, None))


@contextlib.contextmanager
def one_request(source: str | None = None) -> Iterator[str]:
    """The changes made inside share this id, and are undone together."""
    request_id = secrets.token_hex(5)
    token = _request.set((request_id, source))
    try:
        yield request_id
    finally:
        _request.reset(token)


class Mutation(Model):
    """One window's frame: before, as asked for, and as read back."""

    wid: int
    from_: Rect = msgspec.field(name="from")
    to: Rect
    after: Rect | None


class Receipt(Model):
    """One change. `verified` says that the read-back agreed. It has expired once its windows have closed."""

    columns = "receipt_id timestamp agent summary status undoable"

    receipt_id: str
    timestamp: str
    action: str
    summary: str
    source: str
    status: Status
    verified: bool
    undoable: bool
    mutations: list[Mutation]
    agent: str | None = None
    desktop: str | None = None
    session: str | None = None
    request_id: str | None = None


class WindowChange(Model):
    key: str
    before: Pose
    after: Pose


class Reversal(Model):
    """What it takes to undo a change. Windows are known by key, so one that reuses an id is never taken for them."""

    windows: list[WindowChange]
    refocus: str | None = None
    #: The windows that were on the screen, front to back, if the change restacked them.
    stack: list[str] = []
    facts: list[FactChange] = []
    file: FileChange | None = None


class Receipts(Database):
    file = "history.db"
    migrations = ("CREATE TABLE receipts (position INTEGER PRIMARY KEY, receipt TEXT NOT NULL, reversal TEXT)",)

    def draft(self, call: Call, summary: str, *, mutations: list[Mutation], desktop: str | None) -> Receipt:
        """A receipt for a change that is only planned."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        request_id, source = _request.get()
        what = (secrets.token_hex(5), now, call.method, summary, source or call.peer.surface)
        return Receipt(*what, "planned", False, False, mutations, call.agent, desktop or None, request_id=request_id)

    async def record(self, receipt: Receipt, verified: bool, reversal: Reversal | None) -> Receipt:
        receipt.status, receipt.verified, receipt.undoable = "ok", verified, reversal is not None
        row = (_json(receipt), reversal and _json(reversal))

        def insert(database: sqlite3.Connection) -> None:
            position = database.execute("INSERT INTO receipts VALUES (NULL, ?, ?)", row).lastrowid or 0
            database.execute("DELETE FROM receipts WHERE position <= ?", (position - MOST_RECEIPTS,))

        await self.transact(insert)
        return receipt

    async def note(
        self, call: Call, summary: str, *, verified: bool = True, desktop: str | None = None, session: str | None = None
    ) -> Receipt:
        """Record a change that cannot be undone."""
        receipt = self.draft(call, summary, mutations=[], desktop=desktop)
        receipt.session = session
        return await self.record(receipt, verified, None)

    async def find(self, limit: int, wid: int | None = None, **fields: object) -> list[tuple[Receipt, Reversal | None]]:
        """The newest receipts that moved this window and have these fields. A filter of None is no filter."""
        tests = {f"json_extract(receipt, '$.{name}') = ?": value for name, value in fields.items()}
        tests["? IN (SELECT json_extract(value, '$.wid') FROM json_each(receipt, '$.mutations'))"] = wid
        tests = {"?": True} | {test: value for test, value in tests.items() if value is not None}
        rows = await self.query(
            f"SELECT receipt, reversal FROM receipts WHERE {' AND '.join(tests)} ORDER BY position DESC LIMIT ?",
            *tests.values(),
            limit,
        )
        decode = msgspec.json.decode
        return [
            (decode(receipt, type=Receipt), reversal and decode(reversal, type=Reversal)) for receipt, reversal in rows
        ]

    async def retire(self, receipt: Receipt, status: Status) -> None:
        """Mark a change as no longer to be undone."""
        receipt.status, receipt.undoable = status, False
        await self.query(
            "UPDATE receipts SET receipt = ?, reversal = NULL WHERE position = (SELECT position FROM receipts"
            " WHERE json_extract(receipt, '$.receiptId') = ? ORDER BY position DESC LIMIT 1)",
            _json(receipt),
            receipt.receipt_id,
        )


def _json(value: Model) -> str:
    return msgspec.json.encode(value).decode()
