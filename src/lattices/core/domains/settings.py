"""Reading and changing settings."""

from typing import Any

from lattices.core.api import Call, LatticesError, Model, suggest, verb
from lattices.core.host.settings import SETTINGS, Setting, Settings


class SettingValue(Model):
    columns = "name value description"

    name: str
    value: Any
    default: Any
    description: str
    agents_may_set: bool

    @classmethod
    def of(cls, setting: Setting[Any], settings: Settings, call: Call) -> "SettingValue":
        value = settings.get(setting)
        shown = "(hidden)" if value and setting.secret and call.outsider else value
        return cls(setting.name, shown, setting.default, setting.description, setting.agents_may_set)


class SettingList(Model):
    settings: list[SettingValue]
    warning: str | None = None


def _named(name: str) -> Setting[Any]:
    if name not in SETTINGS:
        hint = suggest(name, SETTINGS, "settings.list shows them.")
        raise LatticesError("setting_not_found", f"There is no setting {name[:100]!r}.", hint)
    return SETTINGS[name]


@verb("settings.list", listing="rare")
async def list_settings(call: Call, settings: Settings) -> SettingList:
    """See every setting, with its value and what it does.

    $ lattices settings list
    """
    values = [SettingValue.of(each, settings, call) for _, each in sorted(SETTINGS.items())]
    return SettingList(values, settings.file.problem)


@verb("settings.get", positional=("name",), listing="rare")
async def get(call: Call, settings: Settings, name: str) -> SettingValue:
    """Read one setting.

    name: As settings.list shows it.

    $ lattices settings get terminal
    """
    return SettingValue.of(_named(name), settings, call)


@verb("settings.set", changes=True, positional=("name", "value"), listing="rare")
async def set_value(call: Call, settings: Settings, name: str, value: Any) -> SettingValue:
    """Change a setting. One that runs a program or widens what agents may do is the person's alone.

    name: As settings.list shows it.
    value: Its new value.

    $ lattices settings set terminal kitty
    """
    setting = _named(name)
    if not setting.agents_may_set:
        call.require_person(f"change the setting {name}")
        call.refuse_guest(f"change the setting {name}")
    await settings.set(setting, value)
    return SettingValue.of(setting, settings, call)


@verb("settings.reset", changes=True, positional=("name",), listing="rare")
async def reset(call: Call, settings: Settings, name: str) -> SettingValue:
    """Put a setting back to its default.

    name: As settings.list shows it.

    $ lattices settings reset terminal
    """
    return await set_value(call, settings, name, None)
