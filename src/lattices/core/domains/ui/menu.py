"""The tray's menu. A domain adds its own entries with `tray_entries`."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, get_args

from lattices.core.api import Model, verb
from lattices.core.api.registries import Hooks
from lattices.core.api.services import Services

Group = Literal["open", "voice", "notes", "helpers", "app"]


class MenuEntry(Model):
    """A click calls `method` as the person. With neither that nor `entries`, it only says something."""

    label: str
    method: str | None = None
    params: dict[str, Any] = {}
    checked: bool | None = None
    entries: "list[MenuEntry]" = []
    #: The verb shows its own failures.
    quiet: bool = False


class Menu(Model):
    groups: list[list[MenuEntry]]


Provider = Callable[[Services], Awaitable[list[MenuEntry]]]
_PROVIDERS = Hooks[Provider]("tray entries")
#: The events after which the menu is made anew. It also is whenever it opens.
CHANGED_BY = Hooks[Provider]("tray changed by")


def tray_entries(group: Group, *changed_by: str) -> Callable[[Provider], Provider]:
    def declare(provider: Provider) -> Provider:
        for event in ("settings.changed", *changed_by):
            CHANGED_BY.add(provider, event)
        return _PROVIDERS.add(provider, group)

    return declare


@verb("ui.menu", who="person", listing="internal")
async def menu(services: Services) -> Menu:
    """The tray's menu as it is now."""
    providers = map(_PROVIDERS.under, get_args(Group))
    groups = [[entry for provide in each for entry in await provide(services)] for each in providers]
    return Menu(list(filter(None, groups)))
