"""Screen texts to search, as an ocr.db and as one plain file. They are made once and kept under .cache."""

import asyncio
import contextlib
import hashlib
import os
import random
import shutil
import time
from pathlib import Path

from lattices.core.domains.ocr import store

_CACHE = Path(__file__).parents[2] / ".cache" / "screen-texts"
_SOURCES = Path("/usr/share/doc")
_LINES, _BATCH = 10, 20_000
_APPS = ("firefox", "Code", "XTerm", "Slack", "Evince")
_SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
#: The texts end here and go back six days. The benchmark keeps them for longer than that.
_END = 1_750_000_000


def manual():
    """The lines of Python's manual, which mixes prose and code as a developer's screen does."""
    folder = min(_SOURCES.glob("python*/html/_sources"))
    lines = (line.strip() for file in sorted(folder.rglob("*.txt")) for line in file.read_text().splitlines())
    return [each for each in lines if len(each) > 20]


def name_in(number):
    """A made-up word that few other texts have, so that the vocabulary grows with the texts."""
    return "".join(random.Random(number).choices(_SYLLABLES, k=4))


def _rows(count):
    lines, chance = manual(), random.Random(1)
    for number in range(count):
        start, window = chance.randrange(len(lines) - _LINES), chance.randrange(2000)
        text = "\n".join([*lines[start : start + _LINES], f"{chance.getrandbits(40):010x} {name_in(number)}"])
        at, about = _END - 6 * 86_400 * (1 - number / count), (_APPS[window % 5], lines[window * 50][:40])
        yield store.Row(None, at, "", f"closed-{window}", window, *about, "0,0,800,600", "ocr", False, text)


async def _make(count, folder):
    rows = _rows(count)
    os.environ["LATTICES_HOME"], home = str(folder), os.environ["LATTICES_HOME"]
    try:
        async with contextlib.AsyncExitStack() as cleanup:
            database = store.Store()
            cleanup.push_async_callback(database.close)
            plain = cleanup.enter_context((folder / "texts.txt").open("w"))
            while batch := [row for _, row in zip(range(_BATCH), rows, strict=False)]:
                await database.transact(lambda connection: store.add(connection, batch))
                plain.writelines(f"{each.title}\n{each.text}\n" for each in batch)
    finally:
        os.environ["LATTICES_HOME"] = home


def made(count):
    """The folder that holds ocr.db and texts.txt."""
    version = hashlib.sha256(repr(store.Store.migrations).encode()).hexdigest()[:8]
    folder = _CACHE / f"{count}-{version}"
    if not (folder / "made").exists():
        print(f"Making {count:,} screen texts in .cache, once", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        start = time.monotonic()
        asyncio.run(_make(count, folder))
        (folder / "made").write_text(f"{time.monotonic() - start:.0f} s\n")
    return folder
