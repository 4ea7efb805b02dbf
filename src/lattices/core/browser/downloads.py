"""A context's downloads. Chrome writes them in its scratch folder, and each is moved out when it is whole."""

import asyncio
import itertools
import shutil
from pathlib import Path
from typing import Literal

from lattices.core.api import Model
from lattices.core.browser.devtools import Json
from lattices.core.host.background import Background
from lattices.core.host.pulse import Pulse


class Download(Model):
    name: str
    state: Literal["running", "done", "failed"]
    path: str | None = None

    def __str__(self) -> str:
        return f"downloaded {self.path}" if self.path else f"the download of {self.name!r} is {self.state}"


class Downloads:
    def __init__(self, scratch: Path, pulse: Pulse) -> None:
        self.scratch = scratch
        self.folder = scratch
        self.count = 0
        self._pulse = pulse
        self._untold: dict[str, Download] = {}
        self._moving = Background()

    @property
    def running(self) -> bool:
        return any(each.state == "running" for each in self._untold.values())

    def began(self, params: Json) -> None:
        self.count += 1
        self._untold[params["guid"]] = Download(
            Path(params["suggestedFilename"]).name.lstrip(".") or "download", "running"
        )
        self._pulse.beat()

    def progressed(self, params: Json) -> None:
        if not (download := self._untold.get(params["guid"])):
            return
        if params["state"] == "completed":
            self._moving.start(self._keep(download, self.scratch / params["guid"]))
        elif params["state"] == "canceled":
            download.state = "failed"
            self._pulse.beat()

    def take(self) -> list[Download]:
        """Those that the caller has not yet been told the end of."""
        untold = list(self._untold.values())
        self._untold = {guid: each for guid, each in self._untold.items() if each.state == "running"}
        return untold

    async def _keep(self, download: Download, file: Path) -> None:
        try:
            download.path, download.state = await asyncio.to_thread(_move, file, self.folder, download.name), "done"
        except OSError:
            download.state = "failed"
        self._pulse.beat()


def _move(file: Path, folder: Path, name: str) -> str:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    file.chmod(0o600)
    stem, dot, suffixes = name.partition(".")
    for number in itertools.count(1):
        path = folder / (name if number == 1 else f"{stem}-{number}{dot}{suffixes}")
        try:
            path.touch(0o600, exist_ok=False)
            break
        except FileExistsError:
            continue
    return str(shutil.move(file, path))
