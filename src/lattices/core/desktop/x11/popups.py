"""The windows that an app puts over its own: modal dialogs, and popups that hold the keyboard."""

from collections.abc import Sequence
from typing import NamedTuple

from xcffib import xproto

from lattices.core.desktop.scene import Window
from lattices.core.desktop.x11.connection import XConnection, is_viewable
from lattices.core.desktop.x11.properties import Property

ATOMS = ("_NET_CLIENT_LIST", "_NET_WM_NAME", "_NET_WM_STATE", "_NET_WM_STATE_MODAL")
_MOST_WORDS = 4096
_GROUP = 64  # a flag of WM_HINTS


def same_client(x: XConnection, wid: int, other: int) -> bool:
    """The high bits of a window's id tell which connection made it."""
    return not (wid ^ other) & ~x.xcb.setup.resource_id_mask


class _Toplevel(NamedTuple):
    title: str
    is_modal: bool
    parent: int | None
    group: int | None

    def blocks(self, wid: int, other: "_Toplevel") -> bool:
        """A modal dialog with no parent stops the plain windows of its group."""
        if self.parent:
            return self.is_modal and self.parent == wid
        return self.is_modal and bool(self.group) and self.group == other.group and not (other.is_modal or other.parent)


async def modal_over(x: XConnection, window: Window) -> str | None:
    """The title of a modal dialog that this window waits for."""

    async def read(wids: list[int], *atoms: int) -> list[Property]:
        asked = (x.core.GetProperty(False, wid, atom, 0, 0, _MOST_WORDS) for wid in wids for atom in atoms)
        return [Property.of(each) for each in await x.ask(*asked)]

    def toplevel(title: Property, states: Property, parent: Property, hints: Property) -> _Toplevel:
        flags, *_, group = hints.numbers(9)[:9]
        is_modal, over = x.atom["_NET_WM_STATE_MODAL"] in states.numbers(), parent.number()
        return _Toplevel(title.text(), is_modal, None if over == x.root else over, group if flags & _GROUP else None)

    (listed,) = await read([x.root], x.atom["_NET_CLIENT_LIST"])
    own = [window.wid, *(each for each in listed.numbers() if same_client(x, each, window.wid))]
    names = x.atom["_NET_WM_NAME"], x.atom["_NET_WM_STATE"], xproto.Atom.WM_TRANSIENT_FOR, xproto.Atom.WM_HINTS
    said = await read(own, *names)
    asked, *others = (toplevel(*said[at : at + len(names)]) for at in range(0, len(said), len(names)))
    return next((each.title for each in others if each.blocks(window.wid, asked)), None)


async def popups_of(x: XConnection, wids: Sequence[int]) -> list[int]:
    """The menus, lists and tooltips that these windows' apps have on the screen."""
    (tree,) = await x.ask(x.core.QueryTree(x.root))
    theirs = [each for each in tree.children if any(same_client(x, each, wid) for wid in wids)]
    states = await x.ask(*map(x.core.GetWindowAttributes, theirs))
    return [each for each, state in zip(theirs, states, strict=True) if is_viewable(state) and state.override_redirect]


async def keyboard_is_grabbed(x: XConnection) -> bool:
    """The server tells another's grab before it finds a window unviewable, so ours is never granted."""
    mode = xproto.GrabMode.Async
    (reply,) = await x.ask(x.core.GrabKeyboard(False, x.post, xproto.Time.CurrentTime, mode, mode))
    return bool(reply and reply.status == xproto.GrabStatus.AlreadyGrabbed)
