"""Settings: declared by the domain that reads them, and kept in settings.json."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar, cast

import msgspec

from lattices.core.api import Event, Events, LatticesError
from lattices.core.api.registries import Registry
from lattices.core.api.services import Resident, Services
from lattices.core.host import edits
from lattices.core.host.configs import ConfigFile, parse
from lattices.core.link import home

T = TypeVar("T")

FORMAT = 1
SETTINGS: "Registry[Setting[Any]]" = Registry("setting")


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


@cache
def file_type(names: tuple[str, ...]) -> type[msgspec.Struct]:
    """The type of a settings.json that holds these settings."""
    fields = [
        (
            _field(name),
            Annotated[SETTINGS[name].kind | None, msgspec.Meta(description=SETTINGS[name].description)],
            None,
        )
        for name in names
    ]
    return msgspec.defstruct("Settings", fields, rename={_field(name): name for name in names})


class _SettingsFile(ConfigFile[Any]):
    """It is checked against only the settings that it names, so the modules of the others stay unread."""

    def _parse(self, path: Path, content: bytes) -> Any:
        written = {key.casefold() for key in parse(path, content, dict[str, Any])}
        return parse(path, content, file_type(tuple(name for name in SETTINGS if name.casefold() in written)))


class SettingsChanged(Event):
    """A setting was set or reset."""

    event: ClassVar[str] = "settings.changed"

    name: str


class Settings(Resident):
    resumes_from = ("settings.json",)

    def __init__(self, services: Services, events: Events) -> None:
        self._services = services
        self._events = events
        self._as_written = ConfigFile(home.path("settings.json"), dict[str, Any])
        self.file = _SettingsFile(home.path("settings.json"), object)

    async def resume(self) -> None:
        for name in self.file.last_good().__struct_encode_fields__:
            self._services.wake(name)

    def get(self, setting: Setting[T]) -> T:
        value = getattr(self.file.last_good(), _field(setting.name), None)
        return setting.default if value is None else cast(T, value)

    def get_or_default(self, setting: Setting[T]) -> T:
        """For work that must go on while the file is broken and has no good version. Never for a guard's setting."""
        try:
            return self.get(setting)
        except LatticesError:
            return setting.default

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
        self._services.wake(setting.name)
        self._events.emit(SettingsChanged(setting.name))
