"""Reading a harness's terminal, to type into its input line and never into a prompt."""

import re
from dataclasses import dataclass

# Both harnesses mark their input line, and the chosen option of a menu, with one of these.
_MARKED = re.compile(r"\s*[❯›]\s?(.*)")
_OPTION = re.compile(r"\d+\. ")
_PROMPT_FOOTER = re.compile(r"esc to (cancel|go back)|enter to (confirm|select|continue)|[\[(]y/n[])]", re.IGNORECASE)
_WORKING = re.compile(r"\(\d[\dhms ]* • esc to interrupt\)")
_FOOTER_LINES = 2
_STATUS_LINES = 4
_INPUT_COLUMN = 2


@dataclass
class Screen:
    lines: list[str]
    cursor_x: int
    cursor_y: int

    @property
    def prompting(self) -> bool:
        """Whether a key could choose something."""
        footer = [line for line in self.lines if line.strip()][-_FOOTER_LINES:]
        return bool(_OPTION.match(self._last_marked()[1])) or any(map(_PROMPT_FOOTER.search, footer))

    @property
    def working(self) -> bool:
        """Whether Codex's status line, just above its input line, says that a turn is under way."""
        above = [line for line in self.lines[: self._last_marked()[0]] if line.strip()]
        return any(map(_WORKING.search, above[-_STATUS_LINES:]))

    @property
    def has_input_line(self) -> bool:
        return self._last_marked()[0] == self.cursor_y

    @property
    def draft(self) -> str:
        """The first line of what has been typed and not sent. A placeholder leaves the cursor at the start."""
        row, text = self._last_marked()
        return text.strip() if row >= 0 and (self.cursor_y, self.cursor_x) > (row, _INPUT_COLUMN) else ""

    def _last_marked(self) -> tuple[int, str]:
        marked = [(row, found[1]) for row, line in enumerate(self.lines) if (found := _MARKED.match(line))]
        return marked[-1] if marked else (-1, "")
