"""The small process that owns one hidden desktop, so that the desktop outlives the daemon and nothing outlives it.

It reads its order from standard input, publishes the desktop's record, and prints an empty line when
the desktop is ready, or else what went wrong. Only the standard library is loaded.

A reserved desktop has its sockets and its record, but each server starts only when something connects to it.
Until then, what runs programs is not loaded either, which saves a third of the memory.
"""

import contextlib
import json
import os
import select
import signal
import socket
import struct
import sys
import time
from pathlib import Path

from lattices.core.desktop.hidden import config_overlay, reservation
from lattices.core.host import xdg
from lattices.core.link import pidlock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
#: In the desktop's folder for as long as the person watches it.
WATCH_SOCKET = "watch.sock"
#: There while it is only reserved. Whoever connects is hung up on once the desktop is ready.
ASLEEP_SOCKET = "asleep.sock"
_ANY_ADDRESS = 0xFFFF
_MANAGER_PAUSE = 0.2


class Keeper:
    #: Readable once the window manager has ended.
    _manager: int

    def __init__(self, order: "dict[str, Any]", cleanup: contextlib.ExitStack) -> None:
        self._order = order
        self._cleanup = cleanup
        self._record = Path(order["record"])
        # Sockets go here rather than in the home, whose path may be too long for them.
        self._folder = Path(f"/tmp/lattices-{os.urandom(5).hex()}")
        self._folder.mkdir(0o700)
        cleanup.callback(_remove, self._folder)
        self._env = {
            "LATTICES_HOME": os.environ["LATTICES_HOME"],
            "LATTICES_DESKTOP": order["name"],
            "XAUTHORITY": str(self._folder / "Xauthority"),
            "XDG_RUNTIME_DIR": str(self._folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self._folder}/bus",
            "TMUX_TMPDIR": str(self._folder),
            "XDG_CONFIG_HOME": str(self._folder / "config"),
            "TMUX": "",
            "SESSION_MANAGER": "",
            "WAYLAND_DISPLAY": "",
            "SWAYSOCK": "",
            "I3SOCK": "",
            "HYPRLAND_INSTANCE_SIGNATURE": "",
            "XDG_SESSION_TYPE": "x11",
            "XDG_CURRENT_DESKTOP": "Lattices",
            "GDK_BACKEND": "x11",
            "QT_QPA_PLATFORM": "xcb",
            # People set these to Wayland in their profile, and an app would then find no display here.
            **dict.fromkeys(("MOZ_ENABLE_WAYLAND", "ELECTRON_OZONE_PLATFORM_HINT", "SDL_VIDEODRIVER"), ""),
            "GSK_RENDERER": "cairo",
            # The session bus starts an accessibility bus of this desktop's own, when the first app asks for it.
            "AT_SPI_BUS_ADDRESS": "",
            "NO_AT_BRIDGE": "",
            "GTK_A11Y": "atspi",
            "ACCESSIBILITY_ENABLED": "1",
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
        } | ({"LATTICES_AGENT": order["agent"]} if order["agent"] else {})

    def open(self) -> None:
        configs = self._folder / "config", xdg.config_folder(os.environ)
        config_overlay.make(*configs)
        self._cleanup.callback(config_overlay.keep_new_settings, *configs)
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16))
        cookie = struct.pack(">H", _ANY_ADDRESS) + b"".join(struct.pack(">H", len(each)) + each for each in fields)
        Path(self._env["XAUTHORITY"]).write_bytes(cookie)
        if self._order["reserved"]:
            self._reserve()
        else:
            self._take_display(self._start_screen([]))
            self._start_bus([])
            self._start_manager()

        about = {key: self._order[key] for key in ("name", "size", "agent", "reserved")}
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps({"version": FORMAT, **about, "env": self._env, "openedAt": time.time()}))
        draft.replace(self._record)
        self._cleanup.callback(self._record.unlink, missing_ok=True)

    def keep(self) -> None:
        """Return when the X server has ended, or the agent has gone and its desktop has been idle for long enough."""
        if self._order["reserved"] and not self._wake_when_needed():
            return
        server = os.pidfd_open(self._server)
        if not self._order["agent"]:
            self._ends([server])
            return
        with contextlib.suppress(ProcessLookupError):
            self._ends([server, os.pidfd_open(self._order["agentPid"])])
        self._record.touch()
        # The daemon touches the record whenever a call uses the desktop.
        while (left := self._record.stat().st_mtime + self._order["idleSeconds"] - time.time()) > 0:
            if self._ends([server], left):
                return
            if (self._folder / WATCH_SOCKET).exists():
                self._record.touch()

    def _ends(self, processes: list[int], timeout: float | None = None) -> bool:
        """Whether one of them ends in time. A window manager that dies meanwhile is started again."""
        while (ended := select.select([*processes, self._manager], [], [], timeout)[0]) == [self._manager]:
            # It also dies with its X server, and one that dies at every start must not keep a core busy.
            if select.select(processes, [], [], _MANAGER_PAUSE)[0]:
                break
            self._manager_cleanup.close()
            try:
                self._start_manager()
            except OSError:  # the apps go on without one, and a pipe that nobody writes to stands in for it
                self._manager = os.pipe()[0]
        return bool(ended)

    def _reserve(self) -> None:
        number, self._screen_sockets = reservation.display(self._cleanup)
        self._take_display(str(number))
        self._bus_sockets = [reservation.listen(str(self._folder / "bus"), self._cleanup)]
        self._asleep = reservation.listen(str(self._folder / ASLEEP_SOCKET), self._cleanup)

    def _wake_when_needed(self) -> bool:
        """False when the agent ended without having needed a screen."""
        try:
            agent = os.pidfd_open(self._order["agentPid"])
        except ProcessLookupError:
            return False
        screen, bus = self._screen_sockets, self._bus_sockets
        while agent not in (wanted := select.select([agent, *(each.fileno() for each in screen + bus)], [], [])[0]):
            if bus:
                self._start_bus(bus)
                bus = []
            if any(each.fileno() in wanted for each in screen):
                self._start_screen(screen)
                self._start_manager()
                (self._folder / ASLEEP_SOCKET).unlink()
                self._asleep.close()
                return True
        return False

    def _start_screen(self, sockets: list[socket.socket]) -> str:
        screen = ["-screen", "0", f"{self._order['size']}x24", "-dpi", "96", "-nolisten", "tcp", "-noreset"]
        named = [self._env["DISPLAY"]] if sockets else []
        argv = ("Xvfb", *named, "-displayfd", "1", "-auth", self._env["XAUTHORITY"], *screen)
        self._server, number = self._start(*argv, sockets=sockets)
        return number

    def _start_bus(self, sockets: list[socket.socket]) -> None:
        address = "systemd:" if sockets else self._env["DBUS_SESSION_BUS_ADDRESS"]
        self._start("dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}", sockets=sockets)

    def _start_manager(self) -> None:
        from lattices.core.desktop.hidden import servers

        config = servers.configure_openbox(self._folder)
        self._manager_cleanup = self._cleanup.enter_context(contextlib.ExitStack())
        # A window that is mapped while Openbox starts stays unhandled until another event reaches it.
        ready = "sh -c 'openbox --reconfigure; echo ready'" if self._order["reserved"] else "echo ready"
        argv = ("openbox", "--sm-disable", "--config-file", str(config), "--startup", ready)
        self._manager = os.pidfd_open(self._start(*argv, sockets=[], cleanup=self._manager_cleanup)[0])
        self._manager_cleanup.callback(os.close, self._manager)

    def _take_display(self, number: str) -> None:
        """Xvfb takes no lock on a number that it chose. KWin deletes the socket file of any display without one."""
        self._env["DISPLAY"] = f":{number}"
        lock = Path(f"/tmp/.X{number}-lock")
        # Another user's stale lock cannot be replaced, and is no reason to go without a desktop.
        with contextlib.suppress(OSError):
            lock.unlink(missing_ok=True)
            with lock.open("x") as file:
                file.write(f"{os.getpid():10}\n")
            self._cleanup.callback(lock.unlink, missing_ok=True)

    def _start(
        self, *argv: str, sockets: list[socket.socket], cleanup: contextlib.ExitStack | None = None
    ) -> tuple[int, str]:
        from lattices.core.desktop.hidden import servers

        # With WAYLAND_DISPLAY set, even to nothing, the accessibility bus is not announced to Qt on the root window.
        env = {name: value for name, value in (os.environ | self._env).items() if self._env.get(name) != ""}
        return servers.start(argv, env, sockets, self._folder / f"{argv[0]}.log", cleanup or self._cleanup)

    def log_out(self) -> None:
        from lattices.core.desktop.hidden import logout

        logout.note_launch(self._folder, os.getpid())  # for the apps that the session bus started
        logout.log_out(self._folder, None if (self._folder / ASLEEP_SOCKET).exists() else self._env["DISPLAY"])


def _remove(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def _on_endings(handler: "Any") -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(ending, handler)


def main() -> None:
    if not (given := sys.stdin.read()):  # it was started ahead, and not needed
        return
    order = json.loads(given)
    pidlock.take_over(order["lock"])
    _on_endings(lambda *_: sys.exit())
    with contextlib.ExitStack() as cleanup:
        try:
            keeper = Keeper(order, cleanup)
            keeper.open()
        except OSError as error:
            print(error, flush=True)
            return
        try:
            with contextlib.suppress(BrokenPipeError):
                print(flush=True)
            keeper.keep()
        finally:
            _on_endings(lambda *_: None)  # a second request to end must not cut this short
            keeper.log_out()


if __name__ == "__main__":
    main()
