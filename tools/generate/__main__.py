import subprocess
import sys
from pathlib import Path

import msgspec

from generate import catalogue, desktops, documents, index, old_tools, pad, schemas, sdk, tools


def formatted(path: str, text: str | bytes) -> bytes:
    if isinstance(text, bytes):
        return text
    if not path.endswith((".py", ".pyi")):
        return text.encode()
    for step in (["check", "--fix-only", "--select", "I,F401"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *step, "--quiet", "--stdin-filename", path]
        text = subprocess.run(ruff, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return text.encode()


def main() -> int:
    api = msgspec.to_builtins(catalogue.declared())
    wanted = {
        Path(path): formatted(path, text)
        for each in (sdk, tools, desktops, old_tools, documents, schemas, pad, index, catalogue)
        for path, text in each.files(api)
    }
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_bytes() != text]
    extra = [path for path in Path(tools.TOOLSETS).glob("*") if path not in wanted]
    if "--check" in sys.argv:
        for path in (*stale, *extra):
            print(f"{path} is stale: run scripts/generate")
        return 1 if stale or extra else 0
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wanted[path])
    for path in extra:
        path.unlink()
    return 0


sys.exit(main())
