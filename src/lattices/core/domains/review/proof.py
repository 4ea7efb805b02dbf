"""The screenshots and recordings in an agent's runs."""

import asyncio
import itertools
from typing import Annotated

import msgspec

from lattices.core.api import LatticesError, Model, verb
from lattices.core.domains.review.subject import Reviewed
from lattices.core.domains.runs.folders import Artifact, Run, newest_first

MOST_SHOWN = 6
_RUNS_SEARCHED, _RUNS_READ = 500, 20
_PIECE = 1 << 20
#: What a browser shows without running anything.
_SHOWN = ("image/png", "image/jpeg", "image/webp", "image/gif", "video/mp4", "video/webm")


class ProofPiece(Model):
    """Up to 1 MiB of a file of `size` bytes. `next` is the offset of the rest."""

    data: bytes
    mime_type: str
    size: int
    next: int | None


def proof_of(names: set[str]) -> list[Artifact]:
    """Newest first. Pictures of steps stand in only when it made nothing on purpose."""
    runs = (run for run in map(Run.read, newest_first()[:_RUNS_SEARCHED]) if run and run.agent in names)
    files = [each for run in itertools.islice(runs, _RUNS_READ) for each in run.files() if each.mime_type in _SHOWN]
    files.sort(key=lambda each: each.created_at, reverse=True)
    return ([each for each in files if each.kind != "step"] or files)[:MOST_SHOWN]


def _piece(names: set[str], id: str, offset: int) -> ProofPiece:
    if not (found := next((each for each in proof_of(names) if each.id == id), None)):
        raise LatticesError("artifact_not_found", "That file is not on the agent's card.", "agents.card lists them.")
    with open(found.path, "rb") as file:
        file.seek(offset)
        data = file.read(_PIECE)
    return ProofPiece(data, found.mime_type, found.bytes, offset + _PIECE if offset + _PIECE < found.bytes else None)


@verb("agents.proof", who="person", positional=("agent", "id"), listing="rare")
async def proof(reviewed: Reviewed, id: str, offset: Annotated[int, msgspec.Meta(ge=0, le=1 << 40)] = 0) -> ProofPiece:
    """Read a screenshot or recording of an agent's card, to show it where its path means nothing.

    id: From the card's `proof`.
    offset: The `next` of the piece before.

    $ lattices agents proof api run_20270102-153000_0a1b2c/screenshot-3f9c0a.png --json
    """
    if reviewed.relay:
        return await reviewed.afar("agents.proof", ProofPiece, id=id, offset=offset)
    return await asyncio.to_thread(_piece, reviewed.names, id, offset)
