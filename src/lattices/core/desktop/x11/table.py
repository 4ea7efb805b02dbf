"""The window table. Events mark what is stale, and one pipelined round trip fetches just that."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

import xcffib
from xcffib import xproto

from lattices.core.desktop import i3
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import LONGEST_TITLE, Display, Scene, Space
from lattices.core.desktop.x11 import clients
from lattices.core.desktop.x11.clients import Client
from lattices.core.desktop.x11.connection import XConnection
from lattices.core.desktop.x11.properties import ABSENT, Property
from lattices.core.desktop.x11.work_area import work_area
from lattices.core.host.background import Backlog

_LISTS = ("_NET_CLIENT_LIST_STACKING", "_NET_CLIENT_LIST")
_MANAGER = "_NET_SUPPORTING_WM_CHECK"
_LAYOUT = (
    _MANAGER,
    "_NET_NUMBER_OF_DESKTOPS",
    "_NET_CURRENT_DESKTOP",
    "_NET_DESKTOP_NAMES",
    "_NET_WORKAREA",
    "_GTK_WORKAREAS_D0",
    "I3_SOCKET_PATH",
)
_ROOT_PROPERTIES = (*_LISTS, *_LAYOUT, "_NET_ACTIVE_WINDOW", "_NET_SUPPORTED")
_STRUTS = ("_NET_WM_STRUT_PARTIAL", "_NET_WM_STRUT")
ATOMS = (*_ROOT_PROPERTIES, *clients.ATOMS)

# Things to fetch that are not properties.
_GEOMETRY, _MAPPING, _PARENT, _OWNER = "geometry", "mapping", "parent", "owner"
_MONITORS, _CHILDREN = "monitors", "children"
_MOST_SPACES = 256
_WINDOW_EVENTS = xproto.EventMask.PropertyChange | xproto.EventMask.StructureNotify

Question = tuple[Any, Callable[[Any], object]]


class Table:
    def __init__(self, x: XConnection, on_change: Callable[[Scene, Scene], None]) -> None:
        self.clients: dict[int, Client] = {}
        self.manager = ""
        self.i3: i3.Ipc | None = None
        self._x = x
        self._on_change = on_change
        self._names = {x.atom[name]: name for name in (*_ROOT_PROPERTIES, *clients.PROPERTIES)}
        self._root: dict[str, Property] = {_MANAGER: ABSENT}
        self._children: tuple[int, ...] = ()
        self._monitors: list[tuple[int, Rect]] = []
        self._scene = Scene()
        self._stale: dict[int, set[str]] = {x.root: {*_ROOT_PROPERTIES, _MONITORS}}
        self._refreshing = asyncio.Lock()
        self._backlog = Backlog(lambda: self._stale, self.scene)
        self._reading_back = 0
        self._randr, self._resources = x.xcb(xcffib.randr.key), x.xcb(xcffib.res.key)
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [_WINDOW_EVENTS])
        x.listeners.append(self._note)

    async def scene(self) -> Scene:
        self._x.check()
        if self._stale or self._refreshing.locked():
            async with self._refreshing:
                await self._refresh()
        return self._scene

    async def read_back(self, wids: Iterable[int]) -> None:
        """Wait for the window manager, and then read these windows' frames, along with all else that it changed."""
        self._reading_back += 1
        try:
            await self._x.window_manager_barrier()
        finally:
            self._reading_back -= 1
            for wid in wids:
                self.mark(wid, _GEOMETRY)
                if (client := self.clients.get(wid)) and client.has_new_hints:
                    client.has_new_hints = False
                    self.mark(wid, "WM_NORMAL_HINTS")
        await self.scene()

    def supports(self, hint: str) -> bool:
        return self._x.atom[hint] in self._root["_NET_SUPPORTED"].numbers()

    def mark(self, wid: int, *what: str) -> None:
        self._stale.setdefault(wid, set()).update(what)
        if not self._reading_back:
            self._backlog.catch_up()

    def _note(self, event: Any) -> None:
        match event:
            case None:
                if self.i3:
                    self.i3.close()
                self._on_change(self._scene, Scene())
            case xproto.PropertyNotifyEvent() if event.atom == xproto.Atom.WM_NORMAL_HINTS:
                # GTK 4 sets these anew for each frame that it draws, and they matter only to a window being placed.
                if client := self.clients.get(event.window):
                    client.has_new_hints = True
            case xproto.PropertyNotifyEvent() if event.atom == self._x.atom[_MANAGER]:
                self.mark(self._x.root, _MANAGER)  # on the root or on the manager's window, which come in any order
            case xproto.PropertyNotifyEvent() if event.atom in self._names:
                self.mark(event.window, self._names[event.atom])
            case xproto.ConfigureNotifyEvent() if event.window == self._x.root:
                self.mark(event.window, _MONITORS)
            case xproto.ConfigureNotifyEvent() if event.window in self.clients:
                self.mark(event.window, _GEOMETRY)
            case xproto.MapNotifyEvent() | xproto.UnmapNotifyEvent():
                self.mark(event.window, _MAPPING, _GEOMETRY)
                if event.event == self._x.root:
                    self.mark(self._x.root, "_NET_WORKAREA" if self.manager else _CHILDREN)
            case xproto.ReparentNotifyEvent():
                self.mark(event.window, _PARENT, _GEOMETRY)
            case xproto.DestroyNotifyEvent() if event.window == self._root[_MANAGER].number():
                self.mark(self._x.root, _MANAGER)
            case xproto.DestroyNotifyEvent() if event.window in self.clients:
                # Its id may come back as another window before the list is read again.
                del self.clients[event.window]
                self.mark(self._x.root, *(_LISTS if self.manager else [_CHILDREN]))

    async def _refresh(self) -> None:
        layout_changed = False
        # The first picture takes four rounds: the manager, the list, each window's properties, its parent's geometry.
        # What a window that never stops changing leaves stale after that is for the next refresh.
        for _ in range(6):
            if not self._stale:
                break
            stale, self._stale = self._stale, {}
            try:
                layout_changed |= await self._fetch(stale)
            except BaseException:
                for wid, what in stale.items():
                    self._stale.setdefault(wid, set()).update(what)
                raise
        old, self._scene = self._scene, await self._compose(layout_changed or not self._scene.displays)
        self._x.flush()
        if self._scene != old:
            self._on_change(old, self._scene)

    async def _fetch(self, stale: dict[int, set[str]]) -> bool:
        """Ask for all that is stale at once. True when displays or spaces may have changed."""
        self._x.check()
        of_root = stale.get(self._x.root, set())
        questions = [self._question_of_root(what) for what in of_root]
        known = [self.clients[wid] for wid in stale if wid in self.clients]
        for client in known:
            for what in stale[client.wid]:
                questions += self._questions_of(client, what)
        replies = await self._x.ask(*(cookie for cookie, _ in questions))
        had_struts = any(_strut(client) for client in known)
        for (_, take), reply in zip(questions, replies, strict=True):
            take(reply)
        for client in known:
            client.window = None
        if _MANAGER in of_root or "I3_SOCKET_PATH" in of_root:
            await self._meet_manager()
            return True
        listed = not of_root.isdisjoint((*_LISTS, _CHILDREN)) and self._sync_list()
        of_layout = not of_root.isdisjoint((*_LAYOUT, _MONITORS))
        return of_layout or listed or had_struts or any(_strut(client) for client in known)

    def _property(self, wid: int, name: str, into: dict[str, Property], words: int) -> Question:
        cookie = self._x.core.GetProperty(False, wid, self._x.atom[name], xproto.GetPropertyType.Any, 0, words)
        return cookie, lambda reply: into.__setitem__(name, Property.of(reply))

    def _question_of_root(self, what: str) -> Question:
        if what == _CHILDREN:
            return self._x.core.QueryTree(self._x.root), lambda reply: setattr(self, "_children", tuple(reply.children))
        if what != _MONITORS:
            return self._property(self._x.root, what, self._root, 1 << 16)

        def take(reply: Any) -> None:
            found = sorted(reply.monitors, key=lambda each: (not each.primary, each.x, each.y))
            self._monitors = [(each.name, Rect(each.x, each.y, each.width, each.height)) for each in found]

        return self._randr.GetMonitors(self._x.root, True), take

    def _questions_of(self, client: Client, what: str) -> list[Question]:
        core, wid = self._x.core, client.wid

        def take_parent(reply: Any) -> None:
            if self.i3 and reply and reply.parent != self._x.root:
                client.parent = reply.parent
                self.mark(wid, _GEOMETRY)

        if what == _GEOMETRY:
            outer = [(core.GetGeometry(client.parent), client.take_outer)] if client.parent else []
            origin = core.TranslateCoordinates(wid, self._x.root, 0, 0)
            return [(core.GetGeometry(wid), client.take_size), (origin, client.take_origin), *outer]
        if what == _PARENT:
            return [(core.QueryTree(wid), take_parent)]
        if what == _MAPPING:
            return [(core.GetWindowAttributes(wid), client.take_mapping)]
        if what == _OWNER:
            # The server knows the real process; _NET_WM_PID is whatever a sandboxed app believes its pid to be.
            spec = xcffib.res.ClientIdSpec.synthetic(wid, xcffib.res.ClientIdMask.LocalClientPID)
            return [(self._resources.QueryClientIds(1, [spec]), client.take_owner)]
        return [self._property(wid, what, client.properties, LONGEST_TITLE + 1)]

    def _listed(self) -> tuple[int, ...]:
        """The windows, back to front."""
        if not self.manager:
            return tuple(wid for wid in self._children if wid != self._x.post)
        stacked, managed = (self._root.get(name, ABSENT).numbers() for name in _LISTS)
        if not stacked or not self._root.get("_NET_CLIENT_LIST", ABSENT).type:
            return stacked or managed
        # Openbox stacks a new window before it has placed it, and lists it as managed only afterwards.
        return tuple(filter(set(managed).__contains__, stacked))

    def _sync_list(self) -> bool:
        """Track the windows that the list has gained and forget those it lost. True when it had other members."""
        listed = set(self._listed())
        added, removed = listed - self.clients.keys(), self.clients.keys() - listed
        for wid in removed:
            del self.clients[wid]
        for wid in added:
            self.clients[wid] = Client(wid, self._x.atom)
            self._x.core.ChangeWindowAttributes(wid, xproto.CW.EventMask, [_WINDOW_EVENTS])
            self._stale[wid] = {*clients.PROPERTIES, _GEOMETRY, _MAPPING, _PARENT, _OWNER}
        return bool(added or removed) or len(listed) != len(self._scene.keys)

    async def _meet_manager(self) -> None:
        x, about = self._x, dict[str, Property]()
        check = self._root[_MANAGER].number() or 0
        x.core.ChangeWindowAttributes(check, xproto.CW.EventMask, [_WINDOW_EVENTS])
        questions = [self._property(check, name, about, 64) for name in ("_NET_WM_NAME", _MANAGER)]
        for (_, take), reply in zip(questions, await x.ask(*(cookie for cookie, _ in questions)), strict=True):
            take(reply)
        # A manager that was killed leaves its window's id on the root, and the server gives that id to another.
        is_live = about[_MANAGER].number() == check
        if is_live:  # Openbox changes a property there whenever it wants the time
            x.core.ChangeWindowAttributes(check, xproto.CW.EventMask, [xproto.EventMask.StructureNotify])
        self.manager = (about["_NET_WM_NAME"].text() or "a window manager") if is_live else ""
        if self.i3:
            self.i3.close()
        self.i3 = None
        if self.manager == "i3":
            # A restarted i3 announces itself on the root window, and so gets a new one.
            path = self._root["I3_SOCKET_PATH"].text()
            self.i3 = i3.Ipc(path, ("workspace", "output"), lambda: self.mark(x.root, "_NET_WORKAREA"))
        # i3 lists no panels, and with no manager nobody lists anything, so there the root's children are watched.
        children = 0 if self.manager and not self.i3 else xproto.EventMask.SubstructureNotify
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [_WINDOW_EVENTS | children])
        self.clients.clear()
        self._stale.setdefault(x.root, set()).update((*_LISTS, _CHILDREN))

    async def _compose(self, layout_changed: bool) -> Scene:
        displays, spaces = await self._layout() if layout_changed else (self._scene.displays, self._scene.spaces)
        moved_under_them = (displays, spaces) != (self._scene.displays, self._scene.spaces)
        scene = Scene([], displays, spaces, self._root["_NET_ACTIVE_WINDOW"].number() or None)
        for wid in reversed(self._listed()):
            client = self.clients.get(wid)
            if not client or not client.inner.area or not (self.manager or client.mapped):
                continue
            if moved_under_them or not client.window:
                if client.is_furniture:
                    continue
                client.window = client.view(displays, spaces, tiling=bool(self.i3))
                self._stamp(client)
            scene.windows.append(client.window)
            scene.keys[wid] = client.key
        return scene

    def _stamp(self, client: Client) -> None:
        if key := client.take_key():
            replace, atom = xproto.PropMode.Replace, self._x.atom[clients.KEY]
            self._x.core.ChangeProperty(replace, client.wid, atom, xproto.Atom.STRING, 8, len(key), key)

    async def _layout(self) -> tuple[list[Display], list[Space]]:
        root = self._root
        current = root["_NET_CURRENT_DESKTOP"].number() or 0
        count = min(root["_NET_NUMBER_OF_DESKTOPS"].number() or 1, _MOST_SPACES)
        names = root["_NET_DESKTOP_NAMES"].text().split("\0") + [""] * count
        size, *labels = await self._x.ask(
            self._x.core.GetGeometry(self._x.root), *(self._x.core.GetAtomName(name) for name, _ in self._monitors)
        )
        screen = Rect(0, 0, size.width, size.height)
        monitors = {frame: label.name.to_string() for (_, frame), label in zip(self._monitors, labels, strict=True)}
        showing = await self.i3.visible_workspaces() if self.i3 else {}
        displays = []
        for index, (frame, label) in enumerate((monitors or {screen: "screen"}).items()):
            here = next((name for name, area in showing.items() if (area & frame).area and name in names), None)
            free = self._free_area(frame, screen, current) if here is None else showing[here] & frame
            displays.append(Display(index, label, frame, free, 1.0, current if here is None else names.index(here)))
        on_show = {each.current_space_id for each in displays}
        return displays, [Space(index, names[index] or str(index + 1), index in on_show) for index in range(count)]

    def _free_area(self, monitor: Rect, screen: Rect, space: int) -> Rect:
        free = work_area(monitor, screen, filter(None, map(_strut, self.clients.values())))
        # A shell's own bar and a window manager's margins set no struts; they show only in what it publishes.
        published = self._root["_GTK_WORKAREAS_D0"].numbers()
        if not published and monitor == screen:
            published = self._root["_NET_WORKAREA"].numbers()[4 * space :][:4]
        areas = [Rect(*published[at : at + 4]) & free for at in range(0, len(published) - 3, 4)]
        return max((each for each in areas if each.area), key=lambda each: each.area, default=free)


def _strut(client: Client) -> tuple[int, ...]:
    return next((client[name].numbers(4) for name in _STRUTS if client[name].data), ())
