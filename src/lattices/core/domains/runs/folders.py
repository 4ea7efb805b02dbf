"""A run on disk: a folder with a manifest, a trace of one step a line, and whatever files the work produced."""

import contextlib
import mimetypes
import os
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from lattices.core.api import Model
from lattices.core.host.files import private, write_atomically
from lattices.core.link import home

FORMAT = 1
MANIFEST, TRACE, REPORT = "manifest.json", "trace.jsonl", "report.html"
RUN_ID = re.compile(r"run_[0-9]{8}-[0-9]{6}_[0-9a-f]{6}")
State = Literal["created", "running", "completed", "failed"]


def timestamp(seconds: float | None = None) -> str:
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds")


def new_id() -> str:
    """Ids sort by age."""
    now = datetime.now(UTC)
    return f"run_{now:%Y%m%d-%H%M%S}_{now.microsecond << 4 | secrets.randbits(4):06x}"


class Step(Model):
    """One call of a run. `params` replay it, unless some were `withheld`. `picture` is relative to the run's folder."""

    columns = "at verb app summary error ms"

    verb: str
    params: dict[str, Any]
    at: str
    ms: int = 0
    summary: str | None = None
    app: str | None = None
    desktop: str | None = None
    error: str | None = None
    picture: str | None = None
    withheld: list[str] = []

    def withhold(self, *names: str) -> None:
        """Keep secret parameters out of the trace, and with them the summary, which may quote them."""
        if secret := [name for name in names if name in self.params]:
            self.params = {name: value for name, value in self.params.items() if name not in secret}
            self.withheld, self.summary = [*self.withheld, *secret], None


class Artifact(Model):
    """A file of a run. One that was saved elsewhere is linked from the run's folder, and `path` is where it is."""

    columns = "id kind bytes created_at"

    id: str
    run_id: str
    kind: Literal["screenshot", "step", "recording", "report", "file"]
    path: str
    relative_path: str
    mime_type: str
    created_at: str
    bytes: int


class Run(Model):
    """One piece of work. `source` is the verb that began it."""

    columns = "id title agent state started_at"

    version: int
    id: str
    title: str
    source: str
    state: State
    started_at: str
    artifact_directory_path: str
    agent: str | None = None
    completed_at: str | None = None
    summary: str | None = None

    @property
    def folder(self) -> Path:
        return Path(self.artifact_directory_path)

    @staticmethod
    def read(name: str) -> "Run | None":
        folder = Path(home.path("runs", name))
        try:
            run = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Run)
        except (OSError, msgspec.DecodeError):
            return None
        run.artifact_directory_path = str(folder)
        return run

    def save(self) -> None:
        write_atomically(self.folder / MANIFEST, msgspec.json.format(msgspec.json.encode(self)), durable=False)

    def append(self, step: Step) -> None:
        with open(self.folder / TRACE, "ab", opener=private) as trace:
            trace.write(msgspec.json.encode(step) + b"\n")

    def read_trace(self) -> list[Step]:
        """A line that a crash cut short is left out, and so is a picture that could not be taken."""
        steps, trace = [], self.folder / TRACE
        for line in trace.read_bytes().splitlines() if trace.exists() else ():
            with contextlib.suppress(msgspec.DecodeError):
                steps.append(msgspec.json.decode(line, type=Step))
        for step in steps:
            step.picture = step.picture if step.picture and (self.folder / step.picture).exists() else None
        return steps

    def new_file(self, kind: str, suffix: str) -> Path:
        return self.folder / f"{kind}-{secrets.token_hex(3)}{suffix}"

    def adopt(self, file: Path) -> None:
        """List a file that lives elsewhere. It is the caller's: it is not counted, and outlives the run."""
        link = self.folder / file.name
        if link.resolve() != file.resolve():
            (self.new_file(file.stem[:100], file.suffix) if os.path.lexists(link) else link).symlink_to(file)

    def files(self) -> list[Artifact]:
        """Oldest first."""
        files = (
            each for each in self.folder.rglob("[!.]*") if each not in (self.folder / MANIFEST, self.folder / TRACE)
        )
        return sorted(filter(None, map(self._artifact, files)), key=lambda each: (each.created_at, each.id))

    def _artifact(self, file: Path) -> Artifact | None:
        if not file.is_file():
            return None
        name, about = str(file.relative_to(self.folder)), file.stat()
        mime = mimetypes.guess_type(name)[0] or "application/octet-stream"
        kind: Any = {"image": "screenshot", "video": "recording"}.get(mime.partition("/")[0], "file")
        kind = "report" if name == REPORT else "step" if re.fullmatch(r"step-\d+\.png", name) else kind
        path = os.readlink(file) if file.is_symlink() else str(file)
        return Artifact(f"{self.id}/{name}", self.id, kind, path, name, mime, timestamp(about.st_mtime), about.st_size)


def newest_first() -> list[str]:
    return sorted(filter(RUN_ID.fullmatch, os.listdir(home.folder("runs"))), reverse=True)
