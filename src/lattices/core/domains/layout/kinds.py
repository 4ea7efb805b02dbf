"""What kind of app a window belongs to, by the categories of its desktop entry."""

from collections.abc import Iterable
from typing import Literal

from lattices.core.domains.apps.entries import Entry

AppType = Literal["terminal", "editor", "browser", "chat", "media", "design", "system", "other"]

_CATEGORIES: dict[AppType, set[str]] = {
    "terminal": {"TerminalEmulator"},
    "editor": {"TextEditor", "IDE"},
    "browser": {"WebBrowser"},
    "chat": {"Chat", "InstantMessaging", "IRCClient", "VideoConference", "Email"},
    "media": {"AudioVideo", "Audio", "Video"},
    "design": {"Graphics"},
    "system": {"System", "Settings", "FileManager"},
}


def app_types(entries: Iterable[Entry]) -> dict[str, AppType]:
    """By the names that windows go by, in lower case. An app that is not here is of the type `other`."""
    types: dict[str, AppType] = {}
    for entry in entries:
        kind = next((kind for kind, categories in _CATEGORIES.items() if categories & set(entry.categories)), None)
        if kind:
            types = dict.fromkeys(filter(None, entry.handles), kind) | types
    return types
