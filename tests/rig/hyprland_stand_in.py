"""Hyprland's IPC without Hyprland, for machines with no graphics device. It takes one syntax and refuses the other."""

import contextlib
import json
import re
import select
import socket
import threading

_WINDOW = r"address:(?P<window>0x[0-9a-f]+)"
_NUMBER = r"-?\d+"
_HYPRLANG = {
    "focus": rf"focuswindow {_WINDOW}",
    "show": r"workspace (?P<to>.+)",
    "lift": rf"alterzorder top,{_WINDOW}",
    "float": rf"set(?P<how>floating|tiled) {_WINDOW}",
    "fill": r"fullscreenstate (?P<mode>\d) \d",
    "send": rf"movetoworkspacesilent (?P<to>.+),{_WINDOW}",
    "resize": rf"resizewindowpixel exact (?P<x>\d+) (?P<y>\d+),{_WINDOW}",
    "move": rf"movewindowpixel exact (?P<x>{_NUMBER}) (?P<y>{_NUMBER}),{_WINDOW}",
}
_LUA = {
    name: rf'hl\.dsp\.{call}\(\{{{fields}window = "{_WINDOW}"\}}\)'
    for name, call, fields in [
        ("focus", "focus", ""),
        ("lift", "window.alter_zorder", 'mode = "top", '),
        ("float", "window.float", 'action = "(?P<how>enable|disable)", '),
        ("fill", "window.fullscreen_state", r"internal = (?P<mode>\d), client = \d, "),
        ("send", "window.move", 'workspace = "(?P<to>[^"]+)", follow = false, '),
        ("resize", "window.resize", r"x = (?P<x>\d+), y = (?P<y>\d+), "),
        ("move", "window.move", rf"x = (?P<x>{_NUMBER}), y = (?P<y>{_NUMBER}), "),
    ]
} | {"show": r'hl\.dsp\.focus\(\{workspace = "(?P<to>[^"]+)"\}\)', "nothing": r"hl\.dsp\.no_op\(\)"}
_TILE = {"at": [22, 52], "size": [1876, 1006], "floating": False}


def _monitor(number, x, width, height, scale, top):
    return {
        "id": number,
        "name": f"DP-{number}",
        "x": x,
        "y": 0,
        "width": width,
        "height": height,
        "scale": scale,
        "transform": 0,
        "reserved": [0, top, 0, 0],
        "specialWorkspace": {"id": 0, "name": ""},
        "activeWorkspace": {"id": number + 1, "name": str(number + 1)},
    }


class StandIn:
    def __init__(self, folder, lua):
        self.monitors = [_monitor(0, 0, 1920, 1080, 1.0, 30), _monitor(1, 1920, 2560, 1440, 1.33, 0)]
        self.clients, self.active, self.refused = [], None, []
        self._lua, self._listeners, self._opened = lua, [], 0
        self._workspaces = {"1": 1, "2": 2}
        (instance := folder / "hypr" / "signature").mkdir(parents=True)
        paths = (instance / ".socket.sock", instance / ".socket2.sock", folder / "wayland-1")
        self._sockets = [socket.create_server(str(path), family=socket.AF_UNIX) for path in paths]
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def open_window(self, title, workspace="1", **fields):
        self._opened += 1
        client = {"address": f"0x55d0a1b2c{len(self.clients)}00", "mapped": True, "hidden": False, **_TILE}
        client |= {"pinned": False, "monitor": 0, "class": "app", "title": title, "pid": 4242, "fullscreen": 0}
        client |= {"focusHistoryID": 0, "stableId": f"{self._opened:x}", "workspace": self._workspace(workspace)}
        self.clients.append(client := client | fields)
        self.active = client
        self._tell(f"openwindow>>{client['address'][2:]},{workspace},app,{title}")
        return client

    def close_window(self, client):
        self.clients.remove(client)
        self.active = None
        self._tell(f"closewindow>>{client['address'][2:]}")

    def close(self):
        self._stop.close()
        self._thread.join()
        for each in (*self._sockets, *self._listeners, self._stopped):
            each.close()

    def _workspace(self, selector):
        name = re.sub(r"\\u\{(\w+)}", lambda code: chr(int(code[1], 16)), selector).removeprefix("name:")
        number = int(name) if name.isdecimal() else -1337 - len(self._workspaces)
        return {"id": self._workspaces.setdefault(name, number), "name": name}

    def _tell(self, event):
        for listener in self._listeners:
            with contextlib.suppress(OSError):
                listener.sendall(event.encode() + b"\n")

    def _serve(self):
        while (ready := select.select([self._stopped, *self._sockets], [], [])[0][0]) is not self._stopped:
            connection, _ = ready.accept()
            if ready is self._sockets[1]:
                self._listeners.append(connection)
                continue
            with connection, contextlib.suppress(OSError):
                if ready is self._sockets[0]:
                    connection.sendall(self._answer(connection.recv(1023).decode()).encode())

    def _answer(self, request):
        if request.startswith("[[BATCH]]"):
            return "\n\n\n".join(map(self._answer, request.removeprefix("[[BATCH]]").split(";")))
        if request.startswith("dispatch "):
            return self._dispatch(request.removeprefix("dispatch "))
        answers = {
            "j/version": {"version": "0.55.2" if self._lua else "0.45.0"},
            "j/monitors": self.monitors,
            "j/workspaces": [{"id": number, "name": name} for name, number in self._workspaces.items()],
            "j/clients": self.clients,
            "j/activewindow": self.active or {},
            "j/getoption general:border_size": {"option": "general:border_size", "int": 2, "set": True},
        }
        return json.dumps(answers[request]) if request in answers else "unknown request"

    def _dispatch(self, text):
        for action, pattern in (_LUA if self._lua else _HYPRLANG).items():
            if found := re.fullmatch(pattern, text):
                fields = found.groupdict()
                named = [each for each in self.clients if each["address"] == fields.get("window")]
                self._act(action, named[0] if named else self.active, fields)
                return "ok"
        self.refused.append(text)
        return "error" if self._lua else "Invalid dispatcher"

    def _act(self, action, client, fields):
        free = client and client["floating"] and not client["fullscreen"]
        if action == "focus":
            self.active = client
            self.monitors[client["monitor"]]["activeWorkspace"] = client["workspace"]
        elif action == "show":
            self.monitors[0]["activeWorkspace"] = self._workspace(fields["to"])
        elif action == "lift":
            self.clients.sort(key=lambda each: each is client)
        elif action == "float":
            client |= {"floating": True} if fields["how"] in ("floating", "enable") else _TILE
        elif action == "fill":
            client["fullscreen"] = int(fields["mode"])
        elif action == "send":
            client["workspace"] = self._workspace(fields["to"])
            client["monitor"] = int(client["workspace"] == self.monitors[1]["activeWorkspace"])
        elif action == "resize" and free:
            size = [int(fields["x"]), int(fields["y"])]
            client["at"] = [
                at + (old - new) // 2 for at, old, new in zip(client["at"], client["size"], size, strict=True)
            ]
            client["size"] = size
        elif action == "move" and free:
            client["at"] = [int(fields["x"]), int(fields["y"])]
