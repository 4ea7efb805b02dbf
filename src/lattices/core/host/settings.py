"""Settings: declared by the domain that reads them, and kept in settings.json."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, TypeVar, cast

import msgspec

from lattices.core.api import Event, Events, LatticesError, Service
from lattices.core.host import edits
from lattices.core.host.configs import ConfigFile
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
    #: Its value is shown to the person alone.
    secret: bool = False

    def __post_init__(self) -> None:
        SETTINGS[self.name] = self

    def check(self, value: object) -> T:
        return cast(T, msgspec.convert(value, self.kind))


def _field(name: str) -> str:
    return name.replace(".", "__").replace("-", "_")


def file_type() -> type[msgspec.Struct]:
    """The type of settings.json."""
    fields = [
        (_field(name), Annotated[each.kind | None, msgspec.Meta(description=each.description)], None)
        for name, each in sorted(SETTINGS.items())
    ]
    return msgspec.defstruct("Settings", fields, rename={_field(name): name for name in SETTINGS})


class SettingsChanged(Event):
    """A setting was set or reset."""

    event: ClassVar[str] = "settings.changed"

    name: str


class Settings(Service):
    def __init__(self, events: Events) -> None:
        self._events = events
        self._as_written = ConfigFile(home.path("settings.json"), dict[str, Any])
        self.file = ConfigFile(home.path("settings.json"), file_type())

    def get(self, setting: Setting[T]) -> T:
        value = getattr(self.file.last_good(), _field(setting.name))
        return setting.default if value is None else cast(T, value)

    async def set(self, setting: Setting[T], value: object) -> None:
        """Store a value, or with None go back to the default. The file's other keys and its comments are kept."""
        try:
            checked = None if value is None else setting.check(value)
        except msgspec.ValidationError as error:
            raise LatticesError("invalid_params", f"{setting.name}: {error}.", setting.description) from None
        async with self._as_written.writing:
            written = self._as_written.read()
            changes: list[edits.Edit] = [] if "version" in written else [(["version"], FORMAT)]
            if setting.name not in written:  # it may be there in another letter case
                changes.append(([setting.name], None))
            await edits.save(self._as_written, *changes, ([setting.name], checked))
        self._events.emit(SettingsChanged(setting.name))
