"""The examples in the README and under docs/: each shell command, and each block of Python or JSON."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

#: What the world cannot run, and why. These are still held against the CLI's parser.
NOT_RUN = {
    r"^scripts/|scripts/test|^uv tool |^pipx |^pip |examples/fleet": "It installs things, or has a test of its own",
    r"^systemctl |^loginctl |^tailscale |vncviewer|^ssh -N": "It needs a service that the world lacks",
    r'\brofi\b|\$row|"custom/lattices"': "tests/setup/test_recipes.py runs it, in the program that it is for",
    r"events subscribe": "It never ends",
    r"github\.com|take-over browser|ntfy\.sh|notify test|voice (select|reconnect)": "It needs the internet",
    r"voice listen|pad connect": "It needs a voice, or a Launchpad",
    r"agents reply": "It needs a real agent's input line; tests/day has those",
    r"libreoffice": "It needs an app that the tests do not install",
    r"^@verb": "It is a part of the source",
}


class Example(NamedTuple):
    page: str
    line: int
    #: The line of its block's fence. The commands of a block share a shell.
    block: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def runs(self):
        """Each line of the reference stands alone, and names things of its own."""
        return self.page != "reference.md" and not any(re.search(each, self.text) for each in NOT_RUN)


def examples():
    for page in PAGES:
        text = page.read_text()
        for fence in re.finditer(r"(?ms)^```(sh|console|python|jsonc?)\n(.*?)^```", text):
            block, language, body = text.count("\n", 0, fence.start()) + 1, fence[1], fence[2]
            if language in ("sh", "console"):
                for offset, command in _commands(body, prompted=language == "console"):
                    yield Example(page.name, block + offset, block, "sh", command)
            else:
                yield Example(page.name, block + 1, block, language.removesuffix("c"), body)


def _commands(body, prompted):
    begun = ""
    for offset, line in enumerate(body.splitlines(), 1):
        if prompted and not line.startswith("$ "):
            continue
        begun += line.removeprefix("$ ") + "\n"
        try:
            words = shlex.split(begun, comments=True)
        except ValueError:  # inside quotes
            continue
        if not begun.rstrip().endswith(("|", "\\")):
            if words:
                yield offset - begun.count("\n") + 1, begun.strip()
            begun = ""
