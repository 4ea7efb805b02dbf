"""Window commands on X11."""

from collections.abc import Callable, Mapping, Sequence

from xcffib import xproto

from lattices.core.desktop import i3
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Seat, WindowSystem, unsupported
from lattices.core.desktop.scene import Pose, Scene, Space, State, Window, display_of
from lattices.core.desktop.x11 import picker, table
from lattices.core.desktop.x11.clients import FULLSCREEN, MAXIMIZED, SHADED
from lattices.core.desktop.x11.connection import XConnection, XLink

_MESSAGES = ("_NET_MOVERESIZE_WINDOW", "_NET_RESTACK_WINDOW", "WM_CHANGE_STATE")
_REMOVE, _ADD, _ICONIC = 0, 1, 3
_FROM_A_PAGER = 2  # window managers obey a pager, where they may ignore an app
# With this gravity x and y are the frame's corner, whatever the window's own gravity and border width.
_MOVE_AND_RESIZE = xproto.Gravity.NorthWest | 0xF << 8 | _FROM_A_PAGER << 12
_PLACE_AND_SIZE = xproto.ConfigWindow.X | xproto.ConfigWindow.Y | xproto.ConfigWindow.Width | xproto.ConfigWindow.Height
#: How long a window manager that animates, or waits for the app to redraw, gets to finish.
_SETTLING = 0.25


async def connect(seat: Seat) -> "X11Windows":
    return X11Windows(await XConnection.open(seat, (*table.ATOMS, *_MESSAGES)))


def _are_back(scene: Scene, windows: Sequence[Window]) -> bool:
    """Whether those that were minimised are at their old frames. Openbox slides them in from the screen's edge."""
    pairs = ((each, scene.window(each.wid)) for each in windows if each.state == "minimized")
    return all(not now or now.frame == was.frame for was, now in pairs)


class X11Windows(XLink, WindowSystem):
    def __init__(self, x: XConnection) -> None:
        super().__init__()
        self._x = x
        self._table = table.Table(x, self._announce)

    @property
    def description(self) -> str:
        return f"X11 with {self._table.manager or 'no window manager'}"

    @property
    def capabilities(self) -> frozenset[str]:
        return frozenset(("list", "place", "spaces", "focus", "pick") if self._table.manager else ())

    async def scene(self) -> Scene:
        return await self._table.scene()

    async def arrange(self, poses: Mapping[int, Pose]) -> None:
        if self._table.i3 and Pose(None, "minimized") in poses.values():
            raise unsupported("minimise a window", "i3 has no such state", "Send it to another space.")
        self._require_manager()
        # Leaving a state changes a window's decorations, so its frame is worked out only afterwards.
        moves = [(each, poses[each.wid]) for each in (await self.scene()).windows if each.wid in poses]
        await self._free(moves)
        await self._frame(self._frames_due(await self.scene(), poses))
        if ipc := self._table.i3:
            await self._swap_tiles(ipc, poses)
        if not self._table.i3 and any(pose.state != "normal" for pose in poses.values()):
            for wid, pose in poses.items():
                self._enter_state(wid, pose)
            await self._x.window_manager_barrier()
        shown = [window for window, pose in moves if not pose.frame and pose.state == "normal"]
        await self.until(lambda scene: self._settled(scene, poses) and _are_back(scene, shown), _SETTLING)

    async def focus(self, wid: int) -> None:
        self._require_manager()
        scene = await self.scene()
        window = scene.window(wid)
        if window and len(window.space_ids) == 1 and not window.is_on_screen and not self._table.i3:
            self._x.tell_window_manager(self._x.root, "_NET_CURRENT_DESKTOP", window.space_ids[0])
        self._activate(wid)
        await self._x.window_manager_barrier()
        await self.until(lambda scene: scene.active == wid or not scene.window(wid), 4 * _SETTLING)
        if window:
            await self.until(lambda scene: _are_back(scene, [window]), _SETTLING)

    async def bring_forward(self, wids: Sequence[int]) -> None:
        self._require_manager()
        if ipc := self._table.i3:
            await ipc.run([f"[id={wid}] focus" for wid in reversed(wids[1:])])
        for wid in () if ipc else reversed(wids[1:]):
            self._raise(wid)
        await self.focus(wids[0])

    async def show_space(self, space: Space) -> None:
        self._require_manager()
        self._x.tell_window_manager(self._x.root, "_NET_CURRENT_DESKTOP", space.id)
        await self._x.window_manager_barrier()

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        self._require_manager()
        path = await picker.windows_under_next_click(self._x, on_ready)
        scene = await self.scene()
        if not path:
            return None
        children = await self._x.ask(self._x.core.QueryTree(path[0]))
        # A click on a title bar is inside the frame but not inside the app's window.
        inside = [*path, *(children[0].children if children[0] else ())]
        return next((wid for wid in inside if scene.window(wid)), None)

    def _require_manager(self) -> None:
        if not self._table.manager:
            raise unsupported("manage windows", "no window manager is running", "Start one, such as openbox.")

    def _announce(self, old: Scene, new: Scene) -> None:
        for watcher in list(self.watchers):
            watcher(old, new)

    def _frames_due(self, scene: Scene, poses: Mapping[int, Pose]) -> dict[int, Rect]:
        def is_due(window: Window, frame: Rect, state: State) -> bool:
            if self._table.i3:
                return state == "normal"
            # A state that fills the display brings its own frame. One set now would be what it goes back to.
            return state not in ("maximized", "fullscreen") or display_of(frame, scene.displays) != window.display

        posed = [(each, poses[each.wid]) for each in scene.windows if each.wid in poses]
        return {each.wid: pose.frame for each, pose in posed if pose.frame and is_due(each, pose.frame, pose.state)}

    async def _free(self, moves: list[tuple[Window, Pose]]) -> None:
        if ipc := self._table.i3:
            commands = [f"[id={each.wid}] {step}" for each, pose in moves for step in i3.steps_to_free(each, pose)]
            await ipc.run(commands)
            asked = bool(commands)
        else:
            asked = sum(self._free_by_ewmh(window, pose) for window, pose in moves) > 0
        if asked:
            await self._table.read_back(window.wid for window, _ in moves)

    def _free_by_ewmh(self, window: Window, pose: Pose) -> bool:
        client, asked = self._table.clients[window.wid], False
        if pose.space and (pose.space.id,) != window.space_ids:
            self._x.tell_window_manager(window.wid, "_NET_WM_DESKTOP", pose.space.id, _FROM_A_PAGER)
            asked = True
        if window.state == "minimized" and pose.state != "minimized":
            self._x.core.MapWindow(window.wid)
            asked = True
        for states in ((FULLSCREEN,), (SHADED,), MAXIMIZED) if pose.frame else ():
            if any(map(client.has_state, states)):
                self._set_state(window.wid, _REMOVE, *states)
                asked = True
        return asked

    async def _frame(self, frames: dict[int, Rect]) -> None:
        """Ask for frames, and once more for windows whose decorations changed on the way, as a shadow does."""
        asked: dict[int, Rect] = {}
        for _ in range(2):
            clients = self._table.clients
            requests = {wid: clients[wid].request_for(frame) for wid, frame in frames.items() if wid in clients}
            due = {wid: request for wid, request in requests.items() if asked.get(wid) != request}
            if not due:
                return
            asked |= due
            if ipc := self._table.i3:
                await ipc.run([f"[id={wid}] {i3.step_to_frame(clients[wid].with_shadow(frames[wid]))}" for wid in due])
            else:
                for wid, to in due.items():
                    self._move_and_resize(wid, to)
            await self._table.read_back(due)

    def _move_and_resize(self, wid: int, to: Rect) -> None:
        if self._table.supports("_NET_MOVERESIZE_WINDOW"):
            self._x.tell_window_manager(wid, "_NET_MOVERESIZE_WINDOW", _MOVE_AND_RESIZE, to.x, to.y, to.w, to.h)
        else:  # ICCCM's way: the request that the app itself would make
            self._x.core.ConfigureWindow(wid, _PLACE_AND_SIZE, [each & 0xFFFFFFFF for each in (to.x, to.y, to.w, to.h)])

    def _raise(self, wid: int) -> None:
        if self._table.supports("_NET_RESTACK_WINDOW"):
            self._x.tell_window_manager(wid, "_NET_RESTACK_WINDOW", _FROM_A_PAGER, 0, xproto.StackMode.Above)
        else:
            self._x.core.ConfigureWindow(wid, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])

    async def _swap_tiles(self, ipc: i3.Ipc, poses: Mapping[int, Pose]) -> None:
        for wid, pose in poses.items():
            if pose.state == "tiled" and pose.frame and (swaps := i3.swaps(await self.scene(), wid, pose.frame, "id")):
                await ipc.run(swaps)
                await self._table.read_back(self._table.clients)

    def _enter_state(self, wid: int, pose: Pose) -> None:
        if pose.state == "minimized":
            self._x.tell_window_manager(wid, "WM_CHANGE_STATE", _ICONIC)
        if states := {"maximized": MAXIMIZED, "fullscreen": (FULLSCREEN,)}.get(pose.state):
            self._set_state(wid, _ADD, *states)

    def _settled(self, scene: Scene, poses: Mapping[int, Pose]) -> bool:
        for window in scene.windows:
            pose, client = poses.get(window.wid), self._table.clients.get(window.wid)
            if not pose or not client:
                continue
            if window.state != pose.state:
                return False
            off_target = pose.frame and pose.state == "normal" and window.frame != pose.frame
            if off_target and pose.frame and not client.refuses(client.request_for(pose.frame)):
                return False
        return True

    def _set_state(self, wid: int, action: int, state: str, other: str = "") -> None:
        """Both halves of maximising go in one message, since xfwm4 takes a second message to undo the first."""
        atoms = self._x.atom[state], self._x.atom.get(other, 0)
        self._x.tell_window_manager(wid, "_NET_WM_STATE", action, *atoms, _FROM_A_PAGER)

    def _activate(self, wid: int) -> None:
        self._x.tell_window_manager(wid, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER, xproto.Time.CurrentTime)
