"""Bringing the files that a host made to the caller's machine."""

import asyncio
import contextlib
import re
import shutil
from collections import deque
from datetime import datetime
from pathlib import Path

import msgspec

from lattices.core.api import Call, LatticesError, Service
from lattices.core.domains.capture.recording import new_video
from lattices.core.domains.hosts.serving import PIECE, Piece, Served
from lattices.core.host.files import draft_in, output_path
from lattices.core.link import home
from lattices.core.remote.circuits import Circuit

#: The verbs whose `path` is a file to write, which is on the caller's machine, and the suffix of each.
SAVES = {
    "browser.pdf": ".pdf",
    "browser.screenshot": ".png",
    "capture.record": ".mp4",
    "capture.screenshot": ".png",
    "runs.report": ".html",
}
MOST_KEPT = 1000
LARGEST_FILE = 8 << 30
_PIECES_IN_FLIGHT = 4


def destination(call: Call, method: str, path: str, host: str | None) -> Path:
    """Where the caller wants the file. With `host`, it is one of several, and its name says whose it is."""
    file = call.path(path)
    file = file.with_stem(f"{file.stem}-{host}") if host and file.name else file
    return new_video(file) if method == "capture.record" else output_path(file, SAVES[method])


class Returns(Service):
    def __init__(self) -> None:
        #: Where each recording that is still running will be put, by its host and its path there.
        self._promised: dict[tuple[str, str], Path] = {}
        self._kept = deque(sorted(Path(home.path("from-hosts")).glob("[0-9]*")))

    async def bring(self, circuit: Circuit, served: Served, wanted: Path | None, call: Call) -> tuple[bytes, set[str]]:
        """The result with this machine's paths in it, and those paths."""
        moved: dict[str, str] = {}
        for first in served.files:
            key = circuit.host, first.path
            here = self._promised[key] = wanted or self._promised.get(key) or self._new_path(*key)
            if first.size is not None:
                await _receive(circuit, first, here, call)
                del self._promised[key]
            moved[first.path], wanted = str(here), None
        return _with_paths(served.unpacked(), moved), set(moved.values())

    def _new_path(self, host: str, path: str) -> Path:
        """In a folder of its own, so that a download keeps its name and replaces nothing."""
        while len(self._kept) >= MOST_KEPT:
            shutil.rmtree(self._kept.popleft(), ignore_errors=True)
        self._kept.append(Path(home.folder("from-hosts", f"{datetime.now():%Y%m%d-%H%M%S-%f}-{host}")))
        return self._kept[-1] / (Path(path).name.lstrip(".") or "file")


def _with_paths(result: bytes, moved: dict[str, str]) -> bytes:
    """Replaced as text, since a result's prose names its files too."""
    if not moved:
        return result
    spelled = {msgspec.json.encode(old)[1:-1]: msgspec.json.encode(new)[1:-1] for old, new in moved.items()}
    longest_first = b"|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    return re.sub(longest_first, lambda found: spelled[found[0]], result)


async def _receive(circuit: Circuit, first: Piece, here: Path, call: Call) -> None:
    size, here = first.size or 0, here.resolve()
    draft = draft_in(here.parent)
    try:
        if size > LARGEST_FILE:
            raise LatticesError("too_large", f"It is larger than {LARGEST_FILE >> 30} GiB.")
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(first.data)
            while (done := file.tell()) < size:
                call.progress(f"Fetching {here.name}: {done >> 20} of {size >> 20} MiB")
                await asyncio.to_thread(file.writelines, await _next_pieces(circuit, first.path, done, size))
        draft.replace(here)
    except (LatticesError, OSError) as error:
        why = error.message if isinstance(error, LatticesError) else f"{error.strerror}."
        why = "The connection ended." if circuit.ended.is_set() else why
        message = f"The call ran on {circuit.host}, but its file did not arrive. {why}"
        raise LatticesError("file_not_returned", message, f"It is still there, as {first.path}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


async def _next_pieces(circuit: Circuit, path: str, done: int, size: int) -> list[bytes]:
    offsets = range(done, size, PIECE)[:_PIECES_IN_FLIGHT]
    replies = await asyncio.gather(*(circuit.call("hosts.read", {"path": path, "offset": each}) for each in offsets))
    pieces = [msgspec.json.decode(each, type=Piece).data for each in replies]
    if [len(each) for each in pieces] != [min(PIECE, size - each) for each in offsets]:
        raise LatticesError("file_changed", "It changed on the way.")
    return pieces
