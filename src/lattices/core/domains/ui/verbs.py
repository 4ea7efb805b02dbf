"""The person's own way in: the tray, the settings window, and their start at login."""

import shlex
from pathlib import Path

from lattices.core.api import Call, Model, job, verb
from lattices.core.api.services import Resident, Services
from lattices.core.domains.canvas.blink import Blink, Canvas, Screen, on_start
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.helpers import HelperStatus
from lattices.core.domains.hotkeys.holding import Hotkeys
from lattices.core.domains.ui import autostart
from lattices.core.domains.ui.keeping import Reviver
from lattices.core.domains.ui.menu import MenuEntry, tray_entries
from lattices.core.host.background import to_its_end
from lattices.core.host.files import write_atomically
from lattices.core.host.login import Login
from lattices.core.host.supervisor import HELPERS
from lattices.core.link import home

_NO_TRAY = "This desktop shows no tray; GNOME needs its AppIndicator extension. `lattices ui settings` has the same."


class UiStatus(Model):
    """`started` lasts from ui.start to ui.quit. `autostart` is the file that starts it at login, or null."""

    started: bool
    autostart: str | None
    warning: str | None = None


@job
async def show_tray(services: Services) -> bool:
    """False where the desktop has no tray yet."""
    from lattices.core.blink.tray import Tray

    return await services.get(Tray).show()


@job
async def show_settings(services: Services, search: str) -> None:
    from lattices.core.blink.settings.window import SettingsWindow

    await services.get(SettingsWindow).open(search)


class Presence(Resident):
    """The tray stays until the person quits it, whatever becomes of Blink and the daemon."""

    resumes_from = ("run/tray",)

    def __init__(self, reviver: Reviver) -> None:
        self.mark = Path(home.path("run", "tray"))
        self._reviver = reviver
        reviver.reasons.append(lambda desktop: not desktop and self.mark.exists())

    async def resume(self) -> None:
        self._reviver.revive("")


@on_start
async def put_back(services: Services, screen: Screen) -> None:
    if not screen.seat.name and services.get(Presence).mark.exists():
        await screen.run(show_tray)


@verb("ui.status", listing="rare")
async def status(presence: Presence, login: Login) -> UiStatus:
    """See whether the tray is started, and whether it starts at login.

    $ lattices ui status
    """
    found = autostart.installed(await login.environment())
    return UiStatus(presence.mark.exists(), str(found[1]) if found else None)


@verb("ui.start", changes=True, who="person", backend="blink")
async def start(call: Call, blink: Blink, desks: Desks, presence: Presence, hotkeys: Hotkeys, login: Login) -> UiStatus:
    """Show the tray and the pins, and take the hotkeys.

    $ lattices ui start
    """
    blink.require()
    has_tray = await blink.at(await desks.named(call, None)).run(show_tray)
    write_atomically(presence.mark, b"", durable=False)
    await hotkeys.with_ui(call, True)
    now = await status(presence, login)
    now.warning = None if has_tray else _NO_TRAY
    return now


@verb("ui.quit", changes=True, who="person")
async def quit_ui(
    call: Call, blink: Blink, desks: Desks, presence: Presence, hotkeys: Hotkeys, login: Login
) -> UiStatus:
    """Close the tray and Blink's windows, and let the hotkeys go. Pins come back when Blink next starts.

    $ lattices ui quit
    """
    presence.mark.unlink(missing_ok=True)
    await hotkeys.with_ui(call, False)
    # The caller may be the Blink that is ended.
    await to_its_end(blink.at(await desks.named(call, None)).stop())
    return await status(presence, login)


@verb("ui.settings", changes=True, who="person", backend="blink", positional=("search",))
async def open_settings(canvas: Canvas, search: str = "") -> Model:
    """Open the settings window, which also has the helpers.

    search: Show only the settings with this text.

    $ lattices ui settings
    """
    await canvas.run(show_settings, search)
    return Model()


@verb("ui.autostart", changes=True, who="person", positional=("enabled",))
async def set_autostart(
    blink: Blink, presence: Presence, login: Login, enabled: bool = True, via: autostart.Via | None = None
) -> UiStatus:
    """Run ui.start at each login, or stop doing so.

    enabled: False removes the file again.
    via: A systemd user unit, or an XDG autostart entry. By default the unit, where systemd runs the session.

    $ lattices ui autostart
    $ lattices ui autostart --no-enabled
    """
    env = await login.environment()
    if not enabled:
        autostart.remove(env)
        return await status(presence, login)
    blink.require()
    autostart.install(env, via := via or await autostart.suitable(env))
    now = await status(presence, login)
    if via == "xdg" and env.get("XDG_CURRENT_DESKTOP", "").lower() in ("", "sway", "i3", "hyprland"):
        line = shlex.join(autostart.command())
        now.warning = f"sway, i3 and Hyprland run no autostart entries by themselves. In their config, exec: {line}"
    return now


def helper_step(helper: HelperStatus) -> tuple[str, MenuEntry]:
    """A helper's state in a word or two, and what can be done about it."""
    named = {"name": helper.name}
    if not helper.installed:
        return "not installed", MenuEntry("Install", "helpers.install", named)
    if not helper.pid:
        return "not running", MenuEntry("Start", "helpers.start", named)
    quitting = MenuEntry("Quit", "ui.quit") if helper.name == Blink.name else MenuEntry("Quit", "helpers.stop", named)
    return "running", quitting


@tray_entries("open")
async def opening_entries(services: Services) -> list[MenuEntry]:
    return [MenuEntry("Command palette", "palette.open"), MenuEntry("Screen map", "palette.map")]


@tray_entries("helpers")
async def helper_entries(services: Services) -> list[MenuEntry]:
    steps = {name: helper_step(HelperStatus.of(each)) for name, each in sorted(HELPERS.items())}
    return [MenuEntry(f"{name.capitalize()}: {state}", entries=[step]) for name, (state, step) in steps.items()]


@tray_entries("app")
async def app_entries(services: Services) -> list[MenuEntry]:
    at_login = bool(autostart.installed(await services.get(Login).environment()))
    return [
        MenuEntry("Settings…", "ui.settings"),
        MenuEntry("Start at login", "ui.autostart", {"enabled": not at_login}, at_login),
        MenuEntry("Quit", "ui.quit"),
    ]
