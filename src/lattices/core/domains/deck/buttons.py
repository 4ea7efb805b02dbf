"""deck.json: the person's own buttons."""

from typing import Annotated, Literal

import msgspec

from lattices.core.agents.slots import Accent
from lattices.core.api import Model, Service
from lattices.core.domains.bindings import Bound
from lattices.core.domains.intents.declaring import Move
from lattices.core.host.configs import ConfigFile, publish
from lattices.core.link import home

MOST_BUTTONS = 96


class DeckButton(Bound, kw_only=True):
    """It does the plain words of `do`, or else `action` or `actions`. `icon` is an emoji or a few letters, and
    `confirm` asks for a second tap."""

    label: Annotated[str, msgspec.Meta(min_length=1, max_length=60)]
    do: Annotated[str, msgspec.Meta(min_length=1, max_length=1000)] | None = None
    icon: Annotated[str, msgspec.Meta(max_length=16)] | None = None
    color: Accent | None = None
    confirm: bool = False

    def __post_init__(self) -> None:
        if bool(self.do) == bool(self.steps):
            raise ValueError("a button needs either `do`, or `action` or `actions`")

    def moves(self) -> list[Move]:
        return [Move("intents.run", {"text": self.do})] if self.do else super().moves()


class DeckConfig(Model):
    version: Literal[1] = 1
    buttons: Annotated[list[DeckButton], msgspec.Meta(max_length=MOST_BUTTONS)] = []

    def __post_init__(self) -> None:
        labels = [each.label for each in self.buttons]
        if twice := next((each for each in labels if labels.count(each) > 1), None):
            raise ValueError(f"two buttons are labelled {twice!r}")


publish("deck", DeckConfig)


class Buttons(Service):
    def __init__(self) -> None:
        self.file = ConfigFile(home.path("deck.json"), DeckConfig)

    def by_label(self) -> dict[str, DeckButton]:
        return {each.label: each for each in self.file.last_good().buttons if each.enabled}
