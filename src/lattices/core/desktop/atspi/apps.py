"""A desktop's accessibility bus, and which of the apps on it a window belongs to."""

import asyncio
import contextlib
import re
import time
from collections.abc import Callable
from pathlib import Path

from dbus_fast import Message

from lattices.core.desktop.atspi import vocabulary as v
from lattices.core.desktop.atspi.bus import PREFIX, Address, Bus, get, method, of_daemon
from lattices.core.desktop.atspi.element import Element
from lattices.core.desktop.atspi.mirror import Mirror
from lattices.core.desktop.atspi.toolkits import toolkit
from lattices.core.desktop.atspi.tree import Tree, showing_windows
from lattices.core.desktop.backends import name_of
from lattices.core.desktop.port import Link, Seat
from lattices.core.desktop.scene import Window, readable
from lattices.core.host.patience import Patience
from lattices.core.host.pulse import Pulse

_REGISTRY = PREFIX + "Registry"
_APPS = _REGISTRY, "/org/a11y/atspi/accessible/root"
_CHANGES = ("state-changed", "children-changed", "property-change", "text-changed", "text-caret-moved")
_EVENTS = (*(f"object:{each}" for each in (*_CHANGES, "selection-changed", "text-selection-changed")), "window:")
_HEARD = {"StateChanged", "ChildrenChanged", "PropertyChange", "TextChanged", "TextCaretMoved", "SelectionChanged"}
_HEARD |= {"TextSelectionChanged", "Create", "Destroy", "Activate", "Deactivate"}
#: An app that has not been looked at for this long is no longer listened to, so that it cannot keep us awake.
_LISTEN_SECONDS = 30
_ARRIVAL_SECONDS = 2
_YOUNG_SECONDS = 20
_TOOLKIT_LIBRARY = re.compile(rb"/lib(atspi|gtk-4|Qt[56]Gui)\.so")


async def connect(seat: Seat) -> "Apps":
    runtime = seat.env.get("XDG_RUNTIME_DIR")
    where = seat.env.get("DBUS_SESSION_BUS_ADDRESS") or (runtime and f"unix:path={runtime}/bus")
    if not (session := await Bus.open(where) if where else None):
        return Apps(None)
    try:
        (address,) = await session.ask(
            "The session bus", [method(("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Bus.GetAddress")]
        )
    finally:
        session.close()
    apps = Apps(await Bus.open(address) if address else None)
    await apps.subscribe()
    return apps


class Apps(Link):
    def __init__(self, bus: Bus | None) -> None:
        self._bus = bus
        self._pids: dict[Address, int | None] = {}
        self._mirrors: dict[str, Mirror] = {}
        self._listening: dict[str, asyncio.TimerHandle] = {}
        self._arrivals = Pulse()

    @property
    def alive(self) -> bool:
        return bool(self._bus and self._bus.alive)

    def close(self) -> None:
        if self._bus:
            self._bus.close()

    async def subscribe(self) -> None:
        if self._bus:
            self._bus.on_signal = self._hear
            registry = _REGISTRY, "/org/a11y/atspi/registry"
            wishes = [method(registry, "Registry.RegisterEvent", "sass", each, [], "") for each in _EVENTS]
            await self._ask(of_daemon("AddMatch", _signals_of(_REGISTRY)), *wishes)

    async def pids(self) -> dict[Address, int | None]:
        """The apps on the bus. None of them is asked anything, so a frozen one holds up nobody."""
        (listed,) = await self._ask(method(_APPS, "Accessible.GetChildren"))
        present = [(name, path) for name, path in listed or ()]
        new = [each for each in present if each not in self._pids]
        found = await self._ask(*(of_daemon("GetConnectionUnixProcessID", name) for name, _ in new))
        known = self._pids | dict(zip(new, found, strict=True))
        self._pids = {each: known.get(each) for each in present}
        self._mirrors = {name: self._mirrors[name] for name, _ in present if name in self._mirrors}
        return self._pids

    async def tree_of(self, window: Window, mint: Callable[[], str], *, patiently: bool) -> Tree | None:
        """A window's tree, if its app has one. `patiently` gives an app that has only just started time to say so."""
        arriving = patiently and self.alive and _is_arriving(window)
        patience = Patience(_ARRIVAL_SECONDS, window.pid, most_extra=2 * _ARRIVAL_SECONDS)
        while True:
            arrivals = self._arrivals.count
            for address, pid in (await self.pids()).items():
                if pid == window.pid or _is_sandboxed(pid):
                    mirror = await self._mirror(address, window)
                    async with mirror.turn:
                        if top := await _top_of(mirror, window, by_title_alone=pid != window.pid):
                            return Tree(mirror, top, mint)
            if (
                not arriving
                or time.monotonic() >= patience.deadline
                or not await patience.after(self._arrivals, arrivals)
            ):
                return None

    def keep_listening(self, mirror: Mirror) -> None:
        name = mirror.root.address[0]
        if timer := self._listening.get(name):
            timer.cancel()
        else:
            mirror.bus.tell(of_daemon("AddMatch", _signals_of(name)))
            mirror.doubt()
            mirror.pulse.beat()
        self._listening[name] = asyncio.get_running_loop().call_later(_LISTEN_SECONDS, self.stop_listening, mirror)

    def stop_listening(self, mirror: Mirror) -> None:
        if timer := self._listening.pop(name := mirror.root.address[0], None):
            timer.cancel()
            mirror.bus.tell(of_daemon("RemoveMatch", _signals_of(name)))

    async def _mirror(self, root: Address, window: Window) -> Mirror:
        assert self._bus
        if root[0] not in self._mirrors:
            # Chromium builds its tree only for a client that has asked for attributes or relations.
            wake = [method(root, "Accessible.GetAttributes"), method(root, "Accessible.GetRelationSet")]
            about = [get(root, each) for each in ("Application.ToolkitName", "Application.Version", "Accessible.Name")]
            name, version, app, *_ = (
                each or "" for each in await self._bus.ask(window.app, [*about, *wake], window.pid)
            )
            self._mirrors.setdefault(
                root[0], Mirror(self._bus, root, window.app, window.pid, toolkit(name, version, app))
            )
        self.keep_listening(self._mirrors[root[0]])
        return self._mirrors[root[0]]

    async def _ask(self, *messages: Message) -> list:  # type: ignore[type-arg]
        return await self._bus.ask("The accessibility bus", messages) if self._bus else [None] * len(messages)

    def _hear(self, signal: Message) -> None:
        if signal.member in _HEARD:
            self._arrivals.beat()
            if mirror := self._mirrors.get(signal.sender or ""):
                mirror.hear(signal)


def _signals_of(name: str) -> str:
    return f"type='signal',sender='{name}'"


async def _top_of(mirror: Mirror, window: Window, *, by_title_alone: bool) -> Element | None:
    """Of an app's windows, the one with this title; of several, the one that lies nearest."""
    await mirror.doubt_native()
    tops = [each for each in await showing_windows(mirror) if each.number != v.POPUP]
    titled = [each for each in tops if readable(each.name) == window.title]
    if not by_title_alone:
        titled = titled or [each for each in tops if window.title and each.name.startswith(window.title)]
    if len(titled) == 1 or by_title_alone:
        return titled[0] if len(titled) == 1 else None
    tops, real = titled or tops, window.frame
    boxes = await mirror.ask(*(method(each.address, "Component.GetExtents", "u", 0) for each in tops))
    gaps = {
        each: (abs(w - real.w) + abs(h - real.h), abs(x - real.x) + abs(y - real.y))
        for each, (x, y, w, h) in zip(tops, (box or (0, 0, 0, 0) for box in boxes), strict=True)
    }
    # Without its title to go by, another window of the app must not be taken for this one.
    alike = [each for each in tops if titled or gaps[each][0] < 150 or (len(tops) == 1 and not each.name)]
    return min(alike, key=lambda each: sum(gaps[each]), default=None)


def _is_arriving(window: Window) -> bool:
    import psutil

    with contextlib.suppress(OSError, psutil.Error):
        if window.pid and time.time() - psutil.Process(window.pid).create_time() < _YOUNG_SECONDS:
            return bool(_TOOLKIT_LIBRARY.search(Path(f"/proc/{window.pid}/maps").read_bytes()))
    return False


def _is_sandboxed(pid: int | None) -> bool:
    """A Flatpak app reaches the bus through a proxy, whose process is not the window's."""
    return name_of(pid) == "xdg-dbus-proxy"
