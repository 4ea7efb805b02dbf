"""A project: a folder, and the panes that its `.lattices.json` declares or its files suggest."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated

import msgspec

from lattices.core.api import LatticesError, Model
from lattices.core.domains.projects.detection import Detection
from lattices.core.domains.windows.placement import Grid
from lattices.core.host import configs
from lattices.core.host.files import require_text

FILE = ".lattices.json"
MOST_PANES = 32
#: A terminal drops what is typed past 4,095 bytes of one line while its shell is still starting.
LONGEST_COMMAND = 4000
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


class PaneSpec(Model):
    """A tmux pane. `cmd` is typed into its shell. The first pane's `size` is its width in percent."""

    name: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    cmd: str | None = None
    size: Annotated[float, msgspec.Meta(ge=1, le=99)] | None = None

    def __post_init__(self) -> None:
        if _CONTROL.search(f"{self.name}{self.cmd}"):
            raise ValueError("a pane's name and cmd cannot hold control characters")
        if len((self.cmd or "").encode()) > LONGEST_COMMAND:
            raise ValueError(f"cmd is longer than {LONGEST_COMMAND} bytes; put it in a script")


class WorktreeSpec(Model):
    """For each new worktree: the untracked files to `copy` into it, as patterns, and the `setup` command."""

    copy: Annotated[list[str], msgspec.Meta(max_length=100)] = []
    setup: Annotated[str, msgspec.Meta(max_length=LONGEST_COMMAND, pattern=r"^[^\x00]*$")] | None = None

    def __post_init__(self) -> None:
        for pattern in map(PurePath, self.copy):
            if not pattern.parts or pattern.is_absolute() or ".." in pattern.parts or _CONTROL.search(str(pattern)):
                raise ValueError(f"copy names {str(pattern)[:100]!r}, which is not inside the project")
            if any("**" in each and each != "**" for each in pattern.parts):
                raise ValueError("in copy, ** must stand alone between slashes")


class ProjectFile(Model):
    """.lattices.json. On reattaching, `ensure` reruns the commands of idle panes, and `prefill` only types them."""

    panes: Annotated[list[PaneSpec], msgspec.Meta(max_length=MOST_PANES)] | None = None
    ensure: bool = False
    prefill: bool = False
    grid: Grid | None = None
    worktree: WorktreeSpec = msgspec.field(default_factory=WorktreeSpec)


configs.publish("lattices", ProjectFile)


def session_name(folder: Path) -> str:
    """The folder's name made safe, and a hash of its path. A character beyond U+FFFF counts twice."""
    safe = re.sub(r"[^A-Za-z0-9_-]", lambda found: "-" * (1 + (found[0] > "\uffff")), folder.name)
    return f"{safe}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]}"


@dataclass
class Project:
    folder: Path
    file: ProjectFile
    #: By a key that stays with a pane when others come and go: its name, numbered when names repeat.
    panes: dict[str, PaneSpec]
    has_file: bool
    #: Changes whenever what would run changes. None when nothing would.
    digest: str | None

    @property
    def session(self) -> str:
        return session_name(self.folder)

    @property
    def first_pane_width(self) -> int:
        return round(next(iter(self.panes.values())).size or 60)

    @classmethod
    def read(cls, folder: Path, detection: Detection | None = None) -> "Project":
        require_text(folder)
        if not folder.is_dir():
            raise LatticesError("project_not_found", f"{folder} is not a folder.", "Give the project's folder.")
        content = configs.read_bytes(folder / FILE)
        file = read_file(folder, content)
        panes, basis = file.panes, content
        if not panes:
            detection = detection or Detection(folder)
            panes = [PaneSpec("shell", size=60)]
            if command := detection.dev_command:
                panes.append(PaneSpec("server", command))
                basis = (content or b"") + command.encode() + detection.evidence
        seen: Counter[str] = Counter()
        keyed = {}
        for pane in panes:
            label = pane.name or pane.cmd or "shell"
            seen[label] += 1
            keyed[f"{seen[label]}:{hashlib.sha256(label.encode()).hexdigest()[:12]}"] = pane
        return cls(
            folder, file, keyed, content is not None, None if basis is None else hashlib.sha256(basis).hexdigest()
        )


def read_file(folder: Path, content: bytes | None) -> ProjectFile:
    return configs.parse(folder / FILE, content or b"{}", ProjectFile)
