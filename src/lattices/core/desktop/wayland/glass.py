"""Pictures laid over everything with wlr-layer-shell, which let clicks through as XWayland's windows may not."""

import os
from typing import NamedTuple

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.wayland import protocols
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.outputs import Output, Outputs
from lattices.core.desktop.wayland.wire import Interface

_REGION = Interface("wl_region", "destroy")
_OVERLAY, _TOP_LEFT, _OVER_PANELS = 3, 5, -1
_WITH_ALPHA = 0
#: KWin takes a surface's type from its namespace, and would list any other as an app's window.
_KIND = "on-screen-display"


class Picture(NamedTuple):
    """`pixels` are premultiplied ARGB, and there are `scale` of them to each of the frame's."""

    frame: Rect
    scale: int
    pixels: bytes


class Glass:
    def __init__(self, wayland: Connection) -> None:
        self.wayland = wayland
        self.compositor, self.shm = wayland.bind(protocols.COMPOSITOR, 3), wayland.bind(protocols.SHM)
        self.shell = wayland.bind(protocols.LAYER_SHELL)
        self._all_outputs = Outputs(wayland)
        self._outputs: list[Output] = []
        self._panes: dict[object, _Pane] = {}

    async def survey(self) -> None:
        """Learn the outputs, again whenever they have changed."""
        self._outputs = await self._all_outputs.now()

    def show(self, key: object, picture: Picture) -> None:
        """Put up a picture, or replace the one with this key. It is on the output that holds most of it."""
        if not self._outputs:
            return
        output = max(self._outputs, key=lambda each: (each.frame & picture.frame).area)
        if key in self._panes and self._panes[key].output is not output:
            self.remove(key)
        if key not in self._panes:
            self._panes[key] = _Pane(self, output)
        self._panes[key].show(picture)

    def remove(self, key: object) -> None:
        if pane := self._panes.pop(key, None):
            pane.close()


class _Pane:
    def __init__(self, glass: Glass, output: Output) -> None:
        self.output = output
        self._glass = glass
        self._surface = glass.compositor.make("create_surface", protocols.SURFACE)
        nowhere = glass.compositor.make("create_region", _REGION)
        self._surface.send("input", nowhere)
        nowhere.destroy()
        place = self._surface, output.proxy, _OVERLAY, _KIND
        self._layer = glass.shell.make("get_layer_surface", protocols.LAYER, *place)
        self._layer.on["configure"] = self._configured
        self._layer.send("anchor", _TOP_LEFT)
        self._layer.send("exclusive_zone", _OVER_PANELS)
        self._picture: Picture | None = None
        self._buffer: Proxy | None = None

    def show(self, picture: Picture) -> None:
        first, self._picture = not self._picture, picture
        at = picture.frame.moved(-self.output.frame.x, -self.output.frame.y)
        self._layer.send("size", at.w, at.h)
        self._layer.send("margin", at.y, 0, 0, at.x)
        if self._buffer:
            self._attach(picture)
        elif first:
            self._surface.send("commit")
        self._glass.wayland.flush()

    def close(self) -> None:
        for each in filter(None, (self._layer, self._surface, self._buffer)):
            each.destroy()
        self._glass.wayland.flush()

    def _configured(self, serial: int, *_size: int) -> None:
        self._layer.send("ack_configure", serial)
        if self._picture and not self._buffer:
            self._attach(self._picture)
        self._glass.wayland.flush()

    def _attach(self, picture: Picture) -> None:
        width, height, old = picture.frame.w * picture.scale, picture.frame.h * picture.scale, self._buffer
        descriptor = protocols.memory_file(len(picture.pixels), picture.pixels)
        self._buffer = protocols.buffer_in(self._glass.shm, descriptor, _WITH_ALPHA, width, height, 4 * width)
        os.close(descriptor)
        self._surface.send("scale", picture.scale)
        self._surface.send("attach", self._buffer, 0, 0)
        self._surface.send("damage", 0, 0, picture.frame.w, picture.frame.h)
        self._surface.send("commit")
        if old:
            old.destroy()
