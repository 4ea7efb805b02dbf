import os
import socket
import subprocess

from every_verb.world import World
from rig.waiting import eventually


class Area(World):
    def build(self):
        self.open_desktop()
        self.desktops = self.person.desktop
        for number in self.many(1):
            self.desktops.open(f"work{number}", size="640x480")

    def desktop_open(self, call):
        opened = call(name=self.fresh("job"), size="800x600")
        assert "800 x 600" in self._xrandr(opened).stdout
        self.desktops.close(opened.name)

    def desktop_close(self, call):
        opened = call.also("desktop.open", name=self.fresh("job"), size="640x480")
        call(name=opened.name)
        assert self._xrandr(opened).returncode

    def desktop_list(self, call):
        assert {each.name for each in call().desktops} == {f"work{number}" for number in self.many(1)}

    def desktop_prepare(self, call):
        """X11 needs nothing. tests/desktops has GNOME's extension."""
        assert call().done == ""

    def desktop_watch(self, call):
        before = set(self.x.wids)
        call(name="work0")
        eventually(lambda: set(self.x.wids) - before)
        self.desktops.watch("work0", stop=True)
        eventually(lambda: set(self.x.wids) == before)

    def desktop_take_over(self, call):
        self._serves_vnc(call(name="work0", viewer=False), taken_over=["work0"])

    def desktop_hand_back(self, call):
        self.desktops.take_over("work0", viewer=False)
        self._serves_vnc(call(name="work0"), taken_over=[])

    def _serves_vnc(self, watching, taken_over):
        with socket.socket(socket.AF_UNIX) as viewer:
            viewer.connect(watching.socket)
            assert viewer.recv(4) == b"RFB "
        assert self.person.computer.status().taken_over == taken_over
        self.desktops.watch("work0", stop=True)

    def _xrandr(self, desktop):
        return subprocess.run(["xrandr"], env=os.environ | desktop.env, capture_output=True, text=True, check=False)
