"""The extension's files. They are written as the ES modules of GNOME 45, and rewritten for the Shells before it."""

import json
import re
from pathlib import Path

UUID = "lattices@lattices-workspace"
#: The first Shell that can picture a window for a script.
OLDEST = 42
_FIRST_WITH_MODULES, _NEWEST_KNOWN = 45, 50

_OWN = "imports.misc.extensionUtils.getCurrentExtension()"
_TO_LEGACY = {
    r"^import (\w+) from 'gi://(\w+)';": r"const \1 = imports.gi.\2;",
    r"^import \* as (\w+) from 'resource:///org/gnome/shell/(\w+)/(\w+)\.js';": r"const \1 = imports.\2.\3;",
    r"^import (\{.*}) from '\./(\w+)\.js';": rf"const \1 = {_OWN}.imports.\2;",
    r"^export default class (\w+)": r"function init() {\n    return new \1();\n}\n\nclass \1",
    r"^export class (\w+)": r"var \1 = class \1",
    r"^export function": "function",
}


def files_for(shell: int) -> dict[str, str]:
    """Each file's content, for one major version of the Shell."""
    files = {each.name: each.read_text() for each in Path(__file__).with_name("extension").glob("*.js")}
    if shell < _FIRST_WITH_MODULES:
        files = {name: _legacy(source) for name, source in files.items()}
        versions = range(OLDEST, _FIRST_WITH_MODULES)
    else:
        versions = range(_FIRST_WITH_MODULES, max(shell, _NEWEST_KNOWN) + 1)
    metadata = {
        "uuid": UUID,
        "name": "Lattices",
        "description": "Lets Lattices list, move and picture windows, and send input.",
        "shell-version": list(map(str, versions)),
    }
    return files | {"metadata.json": json.dumps(metadata, indent=2) + "\n"}


def _legacy(source: str) -> str:
    for pattern, replacement in _TO_LEGACY.items():
        source = re.sub(pattern, replacement, source, flags=re.MULTILINE)
    return source
