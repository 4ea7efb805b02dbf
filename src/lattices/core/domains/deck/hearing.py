"""What the microphone and the speaker are doing, known from their events so that a deck starts no helper."""

from typing import Any, ClassVar

import msgspec

from lattices.core.api import Events
from lattices.core.api.services import Resident


class Hearing(Resident):
    woken_by: ClassVar[tuple[str, ...]] = ("voice.listening", "voice.changed", "voice.command")

    def __init__(self, events: Events) -> None:
        self.state = "idle"
        self.speaking = False
        self.last_command: str | None = None
        events.listen(self._heard, *self.woken_by)

    def _heard(self, event: str, data: object) -> None:
        fields: dict[str, Any] = msgspec.to_builtins(data)
        if event == "voice.listening":
            self.state = fields["state"]
        elif event == "voice.changed":
            self.speaking = fields["state"] == "speaking"
        else:
            self.last_command = fields["text"]
