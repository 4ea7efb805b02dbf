"""The record of how each request ended, and the accent that each agent prefers."""

import sqlite3
from datetime import UTC, datetime
from typing import Literal

import msgspec

from lattices.core.agents.models import AgentRequest, Answer
from lattices.core.api import Model
from lattices.core.host.database import Database

MOST_DECISIONS = 10_000
#: `terminal`: handed back to the agent's own prompt. `withdrawn`: the agent stopped waiting.
Outcome = Literal["approved", "rejected", "terminal", "withdrawn"]


class Decision(Model):
    """How a request ended. `by` is the surface or device that answered, and `waited` is in seconds.

    `terminal` means that it went back to the agent's own prompt, and `withdrawn` that the agent stopped waiting.
    """

    columns = "timestamp label outcome by summary reason"

    request: str
    timestamp: str
    agent: str
    label: str
    tool: str
    summary: str
    outcome: Outcome
    waited: float
    by: str | None = None
    reason: str | None = None
    answers: list[str] = []

    @classmethod
    def of(
        cls, request: AgentRequest, outcome: Outcome, now: float, by: str | None, answer: Answer | None
    ) -> "Decision":
        timestamp = datetime.fromtimestamp(now, UTC).isoformat(timespec="seconds")
        asked = (request.agent, request.label, request.tool, request.summary)
        given = (answer.reason, answer.answers) if answer else (None, [])
        return cls(request.id, timestamp, *asked, outcome, round(now - request.asked_at, 1), by, *given)


class Decisions(Database):
    file = "agents.db"
    migrations = (
        "CREATE TABLE decisions (position INTEGER PRIMARY KEY, agent TEXT NOT NULL, decision TEXT NOT NULL);"
        "CREATE TABLE accents (position INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL, accent TEXT NOT NULL)",
    )

    async def record(self, decisions: list[Decision]) -> None:
        rows = [(each.agent, msgspec.json.encode(each).decode()) for each in decisions]

        def insert(database: sqlite3.Connection) -> None:
            database.executemany("INSERT INTO decisions VALUES (NULL, ?, ?)", rows)
            database.execute(
                "DELETE FROM decisions WHERE position <= (SELECT max(position) FROM decisions) - ?", (MOST_DECISIONS,)
            )

        await self.transact(insert)

    async def retract(self, decision: Decision) -> None:
        await self.query("DELETE FROM decisions WHERE decision = ?", msgspec.json.encode(decision).decode())

    async def newest(self, limit: int, agent: str | None) -> list[Decision]:
        rows = await self.query(
            "SELECT decision FROM decisions WHERE ?1 IS NULL OR ?1 IN (agent, json_extract(decision, '$.label'))"
            " ORDER BY position DESC LIMIT ?2",
            agent,
            limit,
        )
        return [msgspec.json.decode(decision, type=Decision) for (decision,) in rows]

    async def accents(self) -> dict[str, str]:
        return dict(await self.query("SELECT fingerprint, accent FROM accents ORDER BY position"))

    async def remember(self, accents: list[tuple[str, str]]) -> None:
        def replace(database: sqlite3.Connection) -> None:
            database.execute("DELETE FROM accents")
            database.executemany("INSERT INTO accents VALUES (NULL, ?, ?)", accents)

        await self.transact(replace)
