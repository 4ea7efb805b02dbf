"""Our part of a file, in each format: finding it, adding it and removing it, with the rest left as it is."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from lattices.core.host import configs, edits

#: Ends each line that we add, and stands in each file that is wholly ours.
MARK = "`lattices uninstall` removes this"
#: Tells our MCP entry from one that the person wrote. A comment would not outlast the harness's own rewrites.
MARK_VARIABLE = "LATTICES_SETUP"
_VARIABLES = (MARK_VARIABLE, "LATTICES_HOME")
_NAME = "lattices"


class Format(ABC):
    """Content that cannot be read raises ValueError."""

    @abstractmethod
    def split(self, content: bytes) -> tuple[Any, Any]:
        """Our part, or None, and what the rest means."""

    @abstractmethod
    def add(self, content: bytes, part: Any) -> bytes: ...

    @abstractmethod
    def remove(self, content: bytes) -> bytes: ...

    def is_taken(self, content: bytes) -> bool:
        """Whether the person has put something of their own where ours would go."""
        return False


def _with_lines(content: bytes, lines: list[str]) -> bytes:
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    gap = newline if content and not content.endswith(b"\n") else b""
    return content + gap + b"".join(line.encode(errors="surrogateescape") + newline for line in lines)


class WholeFile(Format):
    def split(self, content: bytes) -> tuple[Any, Any]:
        return (content.decode(errors="surrogateescape"), b"") if MARK.encode() in content else (None, content)

    def add(self, content: bytes, part: str) -> bytes:
        return part.encode(errors="surrogateescape")

    def remove(self, content: bytes) -> bytes:
        return b""

    def is_taken(self, content: bytes) -> bool:
        return bool(self.split(content)[1])


class ShellLine(Format):
    _ENDING = f"  # {MARK}"
    _LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(.*)" + re.escape(_ENDING.encode()) + rb"\r?(?:\n|\Z)")

    def split(self, content: bytes) -> tuple[Any, Any]:
        found = self._LINE.search(content)
        return found and found[1].decode(errors="surrogateescape"), self.remove(content).splitlines()

    def add(self, content: bytes, part: str) -> bytes:
        return _with_lines(content, [part + self._ENDING])

    def remove(self, content: bytes) -> bytes:
        return self._LINE.sub(b"", content)


class _Servers(Format):
    """A config with a table of MCP servers."""

    table: str

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    def _read(self, content: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
        whole = self._parse(content.decode("utf-8-sig"))
        if not isinstance(whole, dict) or not isinstance(servers := whole.pop(self.table, {}), dict):
            raise ValueError(f"{self.table} must be a table of servers, at the top")
        return servers, whole

    def split(self, content: bytes) -> tuple[Any, Any]:
        servers, others = self._read(content)
        ours = None
        match servers.get(_NAME):
            case {"env": dict(env)} if MARK_VARIABLE in env:
                entry = servers.pop(_NAME)
                # What else the person sets on it, such as a timeout or its arguments, is no reason to write it again.
                ours = {"command": entry.get("command"), "env": {key: env[key] for key in env if key in _VARIABLES}}
        return ours, others | ({self.table: servers} if servers else {})

    def is_taken(self, content: bytes) -> bool:
        return _NAME in map(str.casefold, self.split(content)[1].get(self.table, ()))


class JsonServers(_Servers):
    table = "mcpServers"

    def _parse(self, text: str) -> Any:
        return json.loads(configs.strict(text).strip() or "{}")

    def add(self, content: bytes, part: dict[str, Any]) -> bytes:
        entry, text = {"command": part["command"], "args": ["mcp"], "env": part["env"]}, content.decode("utf-8-sig")
        if self.table in self._parse(text):
            return edits.with_value(Path(), content, [self.table, _NAME], entry)
        whole = content if configs.strict(text).strip() else _with_lines(content, ["{}"])
        return edits.with_value(Path(), whole, [self.table], {_NAME: entry})

    def remove(self, content: bytes) -> bytes:
        return edits.with_value(Path(), content, [self.table, _NAME], None)


class TomlServers(_Servers):
    table = "mcp_servers"
    _HEADER = re.compile(rb"""(?:\xef\xbb\xbf)?\s*\[\s*mcp_servers\s*\.\s*["']?lattices["']?\s*[].]""")

    def _parse(self, text: str) -> Any:
        return tomllib.loads(text, parse_float=str)

    def add(self, content: bytes, part: dict[str, Any]) -> bytes:
        env = ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in part["env"].items())
        lines = [f"[{self.table}.{_NAME}]", f"command = {json.dumps(part['command'], ensure_ascii=False)}"]
        return _with_lines(content, [*[""] * bool(content), *lines, 'args = ["mcp"]', f"env = {{ {env} }}"])

    def remove(self, content: bytes) -> bytes:
        """Our table and those under it, which Codex may have moved or added to. Comments stay."""
        kept, ours = [], False
        for line in content.splitlines(keepends=True):
            ours = bool(self._HEADER.match(line)) or (ours and not line.lstrip().startswith(b"["))
            if not ours or line.strip()[:1] in b"#":
                kept.append(line)
        return b"".join(kept)


FORMATS: dict[str, Format] = {"file": WholeFile(), "shell": ShellLine(), "json": JsonServers(), "toml": TomlServers()}
