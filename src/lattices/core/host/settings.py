"""Settings: declared by the domain that reads them, and kept in settings.json."""

import asyncio
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, cast

import msgspec

from lattices.core.api import Event, Events, LatticesError, Service
from lattices.core.host.configs import ConfigFile
from lattices.core.host.files import write_atomically
from lattices.core.link import home

T = TypeVar("T")

FORMAT = 1
SETTINGS: dict[str, "Setting[Any]"] = {}


@dataclass
class Setting(Generic[T]):
    name: str
    kind: Any
    default: T
    description: str
    #: Agents may change only a setting that runs nothing and widens nothing.
    agents_may_set: bool = False

    def __post_init__(self) -> None:
        SETTINGS[self.name] = self

    def check(self, value: object) -> T:
        return cast(T, msgspec.convert(value, self.kind))


class SettingsChanged(Event):
    """A setting was set or reset."""

    event: ClassVar[str] = "settings.changed"

    name: str


class Settings(Service):
    def __init__(self, events: Events) -> None:
        self._events = events
        self._writing = asyncio.Lock()
        self._as_written = ConfigFile(home.path("settings.json"), dict[str, Any])
        # Setting names hold dots, so the struct's own field names are numbered.
        self._fields = {name: f"setting{index}" for index, name in enumerate(SETTINGS)}
        fields = [
            (self._fields[name], each.kind | None, msgspec.field(default=None, name=name))
            for name, each in SETTINGS.items()
        ]
        self._checked = ConfigFile(home.path("settings.json"), msgspec.defstruct("Settings", fields))

    def get(self, setting: Setting[T]) -> T:
        value = getattr(self._checked.read(), self._fields[setting.name])
        return setting.default if value is None else cast(T, value)

    async def set(self, setting: Setting[T], value: object) -> None:
        """Store a value, or with None go back to the default. The file's other keys are kept."""
        try:
            given = {} if value is None else {setting.name: setting.check(value)}
        except msgspec.ValidationError as error:
            raise LatticesError("invalid_params", f"{setting.name}: {error}.", setting.description) from None
        async with self._writing:
            others = {key: each for key, each in self._as_written.read().items() if key.lower() != setting.name.lower()}
            content = msgspec.json.format(msgspec.json.encode({"version": FORMAT} | others | given)) + b"\n"
            await asyncio.to_thread(write_atomically, self._as_written.path, content)
        self._events.emit(SettingsChanged(setting.name))
