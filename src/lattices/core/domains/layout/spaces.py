"""Going to another space."""

from typing import Literal

from lattices.core.api import Model, verb
from lattices.core.desktop.scene import Scene, Space
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.receipts import Receipt

SpaceChoice = int | Literal["next", "previous"]
_SETTLING = 1


class SpaceShown(Model):
    space_id: int
    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        return self.receipt.summary


def chosen_space(desk: Desk, choice: SpaceChoice) -> Space:
    """Next and previous go round."""
    if isinstance(choice, int):
        return desk.space(choice)
    spaces, here = desk.scene.spaces, desk.space(desk.scene.current_space_id)
    return spaces[(spaces.index(here) + (1 if choice == "next" else -1)) % len(spaces)]


@verb("spaces.switch", changes=True, positional=("space",), listing="rare")
async def switch(desk: Desk, space: SpaceChoice) -> SpaceShown:
    """Go to another space (virtual desktop).

    space: Its id from spaces.list, next or previous.

    $ lattices spaces switch next
    """
    wanted = chosen_space(desk, space)

    def shows(scene: Scene) -> bool:
        return any(each.is_current and each.name == wanted.name for each in scene.spaces)

    async with desk.system.turn:
        await desk.system.show_space(wanted)
        verified = shows(await desk.system.until(shows, _SETTLING))
    summary = f"Switched to space {wanted.name}"
    receipt = await desk.receipts.note(desk.call, summary, verified=verified, desktop=desk.seat.name)
    return SpaceShown(wanted.id, verified, receipt)
