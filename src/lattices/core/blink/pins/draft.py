"""A pin's text, kept in step with its note. Each keystroke is sent at once, so a crash has nothing to lose."""

from collections.abc import Callable
from typing import Any

from lattices.core.api import LatticesError
from lattices.core.blink.daemon import Daemon
from lattices.core.blink.loop import spawn
from lattices.core.domains.notes.merging import merged
from lattices.core.link.errors import RETIRING, lost


class Draft:
    def __init__(self, daemon: Daemon, note: str, changed: Callable[[], None]) -> None:
        self.text = ""
        #: Why the text is not saved.
        self.problem: str | None = None
        self._daemon, self._note, self._changed = daemon, note, changed
        #: The note's body, of which the text is an edit.
        self._base = ""
        self._busy = self._behind = False

    def edit(self, text: str) -> None:
        self.text = text
        self._exchange()

    def hear(self, body: str, *, editing: bool) -> None:
        """The daemon's news can be older than the answer to a save, so amid edits they are only a reason to ask."""
        if editing or self._busy or self.text != self._base:
            self.catch_up()
        else:
            self.text = self._base = body

    def catch_up(self) -> None:
        self._behind = True
        self._exchange()

    def _exchange(self) -> None:
        if not self._busy:
            self._busy = True
            spawn(self._until_even())

    async def _call(self, method: str, params: object) -> Any:
        """A save may have been made although its answer was lost. The same one again changes nothing."""
        try:
            return await self._daemon.call(method, params)
        except LatticesError as error:
            if error.code not in (RETIRING, lost("daemon").code):
                raise
        return await self._daemon.call(method, params)

    async def _until_even(self) -> None:
        try:
            while self._behind or self.text != self._base:
                sent, self._behind = self.text, False
                if sent == self._base:
                    note = await self._call("canvas.notes.get", {"id": self._note})
                else:
                    params = {"id": self._note, "body": sent, "base": self._base}
                    note = await self._call("canvas.notes.write", params)
                self.text, self._base, self.problem = merged(sent, self.text, note["body"]), note["body"], None
                self._changed()
        except LatticesError as error:
            self.problem = f"Not saved. {error.message}" if self.text != self._base else None
            self._changed()
        finally:
            self._busy = False
