"""Hyprland's commands in both syntaxes. Which one it takes depends on the person's config: Lua came with 0.55."""

from abc import ABC, abstractmethod

from lattices.core.desktop.geometry import Rect

#: What only a Hyprland with a Lua config accepts.
LUA_PROBE = "hl.dsp.no_op()"


class Syntax(ABC):
    """A window is its selector, such as `address:0x55d0`."""

    @abstractmethod
    def focus(self, window: str) -> list[str]: ...

    @abstractmethod
    def show(self, workspace: str) -> list[str]: ...

    @abstractmethod
    def float(self, window: str, floating: bool) -> list[str]: ...

    @abstractmethod
    def fullscreen(self, window: str, mode: int, focused: str | None) -> list[str]: ...

    @abstractmethod
    def send(self, window: str, workspace: str) -> list[str]: ...

    @abstractmethod
    def frame(self, window: str, to: Rect) -> list[str]:
        """The size comes first, since it changes about the window's middle."""


class Hyprlang(Syntax):
    def focus(self, window: str) -> list[str]:
        return [f"focuswindow {window}", f"alterzorder top,{window}"]

    def show(self, workspace: str) -> list[str]:
        return [f"workspace {workspace}"]

    def float(self, window: str, floating: bool) -> list[str]:
        return [f"{'setfloating' if floating else 'settiled'} {window}"]

    def fullscreen(self, window: str, mode: int, focused: str | None) -> list[str]:
        # This dispatcher knows only the focused window.
        back = [f"focuswindow {focused}"] if focused and focused != window else []
        return [f"focuswindow {window}", f"fullscreenstate {mode} {mode}", *back]

    def send(self, window: str, workspace: str) -> list[str]:
        return [f"movetoworkspacesilent {workspace},{window}"]

    def frame(self, window: str, to: Rect) -> list[str]:
        return [f"resizewindowpixel exact {to.w} {to.h},{window}", f"movewindowpixel exact {to.x} {to.y},{window}"]


class Lua(Syntax):
    def focus(self, window: str) -> list[str]:
        return [_call("focus", window=window), _call("window.alter_zorder", mode="top", window=window)]

    def show(self, workspace: str) -> list[str]:
        return [_call("focus", workspace=workspace)]

    def float(self, window: str, floating: bool) -> list[str]:
        return [_call("window.float", action="enable" if floating else "disable", window=window)]

    def fullscreen(self, window: str, mode: int, focused: str | None) -> list[str]:
        return [_call("window.fullscreen_state", internal=mode, client=mode, window=window)]

    def send(self, window: str, workspace: str) -> list[str]:
        return [_call("window.move", workspace=workspace, follow=False, window=window)]

    def frame(self, window: str, to: Rect) -> list[str]:
        return [
            _call("window.resize", x=to.w, y=to.h, window=window),
            _call("window.move", x=to.x, y=to.y, window=window),
        ]


def _call(dispatcher: str, **fields: str | int) -> str:
    return f"hl.dsp.{dispatcher}({{{', '.join(f'{name} = {_literal(value)}' for name, value in fields.items())}}})"


def _literal(value: str | int) -> str:
    if isinstance(value, int):
        return str(value).lower()
    return '"' + "".join(each if each.isalnum() or each == ":" else f"\\u{{{ord(each):x}}}" for each in value) + '"'
