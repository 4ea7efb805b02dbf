import json
import socket
from urllib.parse import urlsplit

from every_verb.world import World
from rig.audio import SoundServer
from rig.hooks import ask, decision_of, tell
from rig.launchpad import APPROVE, OFF, REJECT, RETRY, STOP, Jack, selector
from rig.waiting import eventually
from rig.web import LAN, Visitor

from lattices.core.pad.catalogue import BUILT_IN

PROFILE = "novation/launchpad/mini-mk3"
SETTING = {"verb": "settings.set", "params": {"name": "cursor.shape", "value": "wedge"}}


class Area(World):
    def build(self):
        self.open_desktop()
        self.closing(SoundServer(self.user))
        jack = self.enter_context(self.closing(Jack()).lent())
        self.pad = jack.plug()
        self.callback(self.person.pad.disconnect)
        for number in self.many(3):
            self.person.agents.report(f"job{number}", "running")

    def pad_serve(self, call):
        self.person.pad.close()
        assert Visitor(call(port=0).url).pair().token

    def pad_close(self, call):
        url = urlsplit(self.person.pad.serve(port=0).url)
        assert not call().serving
        with socket.socket() as client:
            assert client.connect_ex((url.hostname, url.port))

    def pad_status(self, call):
        assert self.person.pad.serve(port=0).url.startswith(call().url)

    def pad_pair(self, call):
        self._invitation()
        assert Visitor(call().link).pair().token

    def deck_pair(self, call):
        tablet = Visitor(call(address=LAN, port=0, lan_port=0).link)
        assert tablet.post("/deck/pair", {"code": tablet.code, "name": "Tablet"})["token"]

    def pad_paired(self, call):
        Visitor(self._invitation().link).pair(name=(name := self.fresh("Phone")))
        assert name in [each.name for each in call().devices]

    def pad_revoke(self, call):
        phone = Visitor(self._invitation().link).pair(name=(name := self.fresh("Phone")))
        call(device=next(each.id for each in self.person.pad.paired().devices if each.name == name))
        assert phone.call("agents.seen", agent="job0")["error"]["code"] == "unpaired"

    def pad_workspace(self, call):
        assert {each.window.wid for each in call().windows} == set(self.x.wids)

    def pad_bind(self, call):
        self.person.settings.reset("cursor.shape")
        call(key="bottom1", **SETTING)
        self.person.pad.press("bottom1")
        eventually(lambda: self.person.settings.get("cursor.shape").value == "wedge")
        self.person.pad.unbind("bottom1")

    def pad_spare(self, call):
        self.person.pad.bind("bottom2", **SETTING)
        assert [each.key for each in call().pads if each.does] == ["bottom2"]
        self.person.pad.unbind("bottom2")

    def pad_unbind(self, call):
        call.also("pad.bind", key="bottom3", **SETTING)
        assert not any(each.does for each in call(key="bottom3").pads)

    def pad_frame(self, call):
        assert len(call().grid) == 8 and call.result.slots[0].endswith("job0")

    def pad_press(self, call):
        hook, request = ask(self.person, session=(session := self.fresh("s")))
        self.person.agents.select(request.agent)
        call(key="approve", agent=request.agent, request=request.id)
        assert decision_of(hook) == {"behavior": "allow"}
        tell("SessionEnd", session)

    def pad_earcons(self, call):
        assert call(turn="on").on
        assert self.person.pad.status().earcons
        self.person.pad.earcons("off")

    def pad_clip(self, call):
        assert any(call(name="success", slot=2).samples)

    def pad_profiles(self, call):
        assert PROFILE in [each.id for each in call().profiles]

    def pad_validate(self, call):
        assert call(file=(file := BUILT_IN / "novation-launchpad-x.json")).id == json.loads(file.read_text())["id"]

    def pad_devices(self, call):
        assert [PROFILE] in [each.profiles for each in call().ports]

    def pad_connect(self, call):
        self.person.pad.disconnect()
        self.pad.until(lambda: not self.pad.programmer)
        assert call().midi.profile == PROFILE
        self.pad.until(lambda: self.pad.lights[selector(0)] != OFF)

    def pad_disconnect(self, call):
        self._connect()
        call()
        self.pad.until(lambda: not self.pad.programmer)

    def pad_test(self, call):
        def press_each_as_it_lights():
            for key in (APPROVE, REJECT, RETRY, STOP, *map(selector, range(8)), 81, 88, 11, 18):
                self.pad.until(lambda key=key: [each for each, light in self.pad.lights.items() if light] == [key])
                self.pad.press(key)

        self._connect()
        self.meanwhile(press_each_as_it_lights)
        assert call().passed

    def pad_demo(self, call):
        self._plays(call, "demo")

    def pad_show(self, call):
        self._plays(call, "show")

    def pad_stop(self, call):
        self._connect()
        self.person.pad.demo()
        assert call().stopped
        assert self.person.pad.frame().playing is None

    def _invitation(self):
        return self.person.pad.serve(port=0, address=LAN, lan_port=0).pairing

    def _connect(self):
        if not self.person.pad.status().midi:
            self.person.pad.connect()
        self.pad.until(lambda: self.pad.lights[selector(0)] != OFF)

    def _plays(self, call, kind):
        self._connect()
        before = len(self.pad.received)
        call()
        assert self.person.pad.frame().playing.kind == kind
        self.pad.until(lambda: len(self.pad.received) > before)
        self.person.pad.stop()
