"""Fetching one file from Hugging Face: resumed where it broke off, and checked before it gets its name.

The hub's own client neither checks what it fetched nor can be cancelled.
"""

import asyncio
import fcntl
import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from lattices.core.api import LatticesError
from lattices.core.host.files import write_atomically

if TYPE_CHECKING:
    import aiohttp

_HUB = "https://huggingface.co"
_PATIENCE = 60
_BY_HAND = "or put the files in a folder and name it in the setting voice.models."
#: Told the bytes that are here and the bytes in all.
Advance = Callable[[int, int], None]


def checksum_of(path: Path) -> Path:
    """Where the checksum of a downloaded file is kept. A file that has none is the person's own."""
    return path.with_name(f"{path.name}.lattices-sha256")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def download(repo: str, name: str, path: Path, env: Mapping[str, str], advance: Advance) -> None:
    if env.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        message = f"{path.name} is not here, and HF_HUB_OFFLINE is set."
        raise LatticesError("download_failed", message, f"Unset it and run `lattices daemon stop --all`, {_BY_HAND}")
    try:
        await _download(repo, name, path, env, advance)
    except OSError as error:
        message = f"{path.name} cannot be kept in {path.parent}: {error.strerror}."
        hint = "Make room there, or name another folder in the setting voice.models."
        raise LatticesError("download_failed", message, hint) from None


async def _download(repo: str, name: str, path: Path, env: Mapping[str, str], advance: Advance) -> None:
    import aiohttp

    url = f"{env.get('HF_ENDPOINT', _HUB).rstrip('/')}/{repo}/resolve/main/{name}"
    timeout = aiohttp.ClientTimeout(
        sock_connect=_PATIENCE, sock_read=int(env.get("HF_HUB_DOWNLOAD_TIMEOUT", _PATIENCE))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.part")
    with draft.open("ab") as file:
        await asyncio.to_thread(fcntl.flock, file, fcntl.LOCK_EX)  # another home may share the folder
        try:
            async with aiohttp.ClientSession(timeout=timeout, trust_env=True) as session:
                while not path.exists():
                    resumed = file.seek(0, 2)
                    if await _fetch(session, url, file, advance):
                        write_atomically(checksum_of(path), (await asyncio.to_thread(sha256, draft)).encode())
                        draft.replace(path)
                        return
                    file.truncate(0)
                    if not resumed:
                        raise _failed(name, "what arrived does not match its checksum")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _failed(name, str(error).rstrip(".") or "the hub stopped answering") from None
        finally:
            if draft.exists() and not draft.stat().st_size:
                draft.unlink()


async def _fetch(session: "aiohttp.ClientSession", url: str, file: BinaryIO, advance: Advance) -> bool:
    """Append what the file lacks. False when the whole turns out not to be the hub's file."""
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={file.tell()}-"} if file.tell() else {})
    async with session.get(url, headers=headers) as response:
        if response.status == 416:
            return False
        if response.status in (401, 403, 404):
            message = f"The hub has no {url.rpartition('/')[2]} to give: it answered {response.status}."
            raise LatticesError("model_not_found", message, f"Check the name, {_BY_HAND}")
        response.raise_for_status()
        if response.status != 206:
            file.truncate(file.seek(0))
        size = file.tell() + (response.content_length or 0)
        async for block in response.content.iter_any():
            file.write(block)
            file.flush()
            advance(file.tell(), max(size, file.tell()))
        first = (*response.history, response)[0].headers
        return await asyncio.to_thread(_matches, Path(file.name), first.get("X-Linked-Etag") or first.get("ETag", ""))


def _matches(path: Path, etag: str) -> bool:
    """The hub tags a large file with its SHA-256. A small one is checked by being parsed."""
    digest = re.search(r"\b[0-9a-f]{64}\b", etag)
    return not digest or digest[0] == sha256(path)


def _failed(name: str, why: str) -> LatticesError:
    message = f"{Path(name).name} could not be downloaded: {why}."
    return LatticesError("download_failed", message, f"Call again to go on from where it stopped, {_BY_HAND}")
