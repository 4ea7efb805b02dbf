"""Which agents this machine has, and where each looks for MCP servers and skills."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lattices.core.link import home
from lattices.surfaces.launchers import path_without_shims
from lattices.surfaces.setup import shims
from lattices.surfaces.setup.formats import MARK, MARK_VARIABLE
from lattices.surfaces.setup.ledger import Part


@dataclass(frozen=True)
class Harness:
    title: str
    #: None where only its folder shows that it is in use.
    program: str | None
    folder: Path
    config: Path
    skills: Path

    @property
    def installed(self) -> bool:
        return bool(self.program and shutil.which(self.program, path=path_without_shims()))

    @property
    def present(self) -> bool:
        return self.installed or self.folder.is_dir() or self.config.exists()

    def parts(self) -> Iterator[Part]:
        moved = {"LATTICES_HOME": home.path()} if os.environ.get("LATTICES_HOME") else {}
        server = {"command": _command(), "env": {MARK_VARIABLE: "1"} | moved}
        yield Part(f"{self.title}: the MCP server", self.config, self.config.suffix[1:], server)
        skill = Path(__file__).with_name("SKILL.md").read_text("utf-8")
        skill += f"\n<!-- `lattices setup` rewrites this file, and {MARK}. -->\n"
        yield Part(f"{self.title}: the skill", self.skills / "lattices/SKILL.md", "file", skill, 0o644)


def _command() -> str:
    """The name outlasts a reinstall, but a virtual environment is on PATH only while it is active."""
    found = shutil.which("lattices")
    return "lattices" if found and not Path(found).is_relative_to(sys.prefix) else str(shims.script())


def _folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser().absolute()


def harnesses() -> list[Harness]:
    codex, claude = _folder("CODEX_HOME", ".codex"), _folder("CLAUDE_CONFIG_DIR", ".claude")
    kimi, old_kimi = _folder("KIMI_CODE_HOME", ".kimi-code"), _folder("KIMI_SHARE_DIR", ".kimi")
    return [
        Harness("Codex", "codex", codex, codex / "config.toml", codex / "skills"),
        Harness("Claude Code", "claude", claude, _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", claude / "skills"),
        Harness("Kimi Code", "kimi", kimi, kimi / "mcp.json", kimi / "skills"),
        # The Python CLI that came before it, whose variable does not move its skills.
        Harness("Kimi CLI", None, old_kimi, old_kimi / "mcp.json", Path.home() / ".kimi/skills"),
    ]


def wanted() -> list[Part]:
    found = [each for each in harnesses() if each.present]
    plain = [shims.shim(each.program) for each in found if each.program and each.installed]
    return [*(part for each in found for part in each.parts()), *plain, *(shims.path_lines() if plain else ())]


def possible() -> list[Part]:
    """Wherever a part of ours may be, though the record of it is lost."""
    registered = (part for each in harnesses() for part in each.parts())
    return [*registered, *(shims.shim(each.program) for each in harnesses() if each.program), *shims.path_lines()]
