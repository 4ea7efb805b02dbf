import json
import subprocess
from pathlib import Path

from every_verb.world import World
from rig import apps
from rig.apps import Apps
from rig.desktop import Rect
from rig.waiting import eventually


class Area(World):
    def build(self):
        self.open_desktop()
        self.apps = Apps(self.x)
        argv = ("/usr/bin/python3", "-I", Path(apps.__file__).with_name("probe_app.py"))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._app = self.enter_context(subprocess.Popen(argv, env=self.x.env, text=True, **pipes))
        before = set(self.x.wids)
        self._ask("open", 0x3366CC, False)
        self._ask("add_buttons", len(self.many(12)))
        self._ask("count_input")
        self.wid = self.apps.new_window(before, "Form")
        self.activate(self.wid)
        eventually(lambda: "Press me" in self.person.computer.observe(self.wid, mode="ax").text)

    def computer_capabilities(self, call):
        assert {"accessibility", "screenshot", "ocr"} <= {each.name for each in call().capabilities if each.works}

    def computer_observe(self, call):
        self._ask("set_text", word := self.fresh("Walrus"))
        assert word in call(wid=self.wid).text and 'button "Press me"' in call.result.text

    def computer_resolve(self, call):
        button, window = Rect.of(call(wid=self.wid, label="Press me").frame), self.x.frame_of(self.wid)
        assert window.x <= button.x < button.x + button.w <= window.x + window.w

    def computer_verify(self, call):
        self._ask("set_text", word := self.fresh("Walrus"))
        assert call(wid=self.wid, contains=word).verified

    def computer_aim(self, call):
        before = self.apps.pointer
        assert (call(wid=self.wid, label="Press me").name, self.apps.pointer) == ("Press me", before)

    def computer_click(self, call):
        self._adds("presses", 1, lambda: call(wid=self.wid, label="Press me"))

    def computer_play(self, call):
        self._adds("presses", 2, lambda: call(wid=self.wid, steps=[{"do": "click", "label": "Press me"}] * 2))

    def computer_press(self, call):
        before = len(self._ask("report")["keys"])
        call(wid=self.wid, keys="alt+j")
        eventually(lambda: "<Alt>j" in self._ask("report")["keys"][before:])

    def computer_scroll(self, call):
        self._adds("scrolls", ["down"], lambda: call(wid=self.wid, label="Canvas", direction="down", amount=1))

    def computer_drag(self, call):
        box, before = (
            self.person.computer.resolve(wid=self.wid, label="Canvas").frame,
            len(self._ask("report")["clicks"]),
        )
        call(wid=self.wid, x=box.x + 20, y=box.y + 20, to_x=box.x + 90, to_y=box.y + 30, duration_ms=20)
        eventually(lambda: ["button-release", 1, 90, 30] in self._ask("report")["clicks"][before:])

    def computer_type(self, call):
        assert call(wid=self.wid, label="Text", text=(text := self.fresh("Żółć ")), replace=True).verified
        assert self._ask("report")["text"] == text

    def computer_clipboard(self, call):
        call(text=(text := self.fresh("Copied ")))
        assert self.apps.clipboard() == text

    def computer_lease(self, call):
        lease = call(agent="builder", task="Fill in the form").lease
        assert [each.task for each in self.person.computer.status().leases] == ["Fill in the form"]
        call.also("computer.release", lease=lease)

    def computer_status(self, call):
        self.person.computer.lease("builder", "Count")
        assert [each.task for each in call().leases] == ["Count"]
        self.person.computer.release()

    def computer_caption(self, call):
        lease = call.also("computer.lease", agent="builder", task="Add up").lease
        call(line="Checking the totals", lease=lease)
        assert self.person.computer.status().leases[0].caption == "Checking the totals"
        call.also("computer.release", lease=lease)

    def computer_release(self, call):
        call(lease=call.also("computer.lease", agent="builder", task="Add up").lease, summary="Added")
        assert self.person.computer.status().leases == []

    def computer_revoke(self, call):
        with self.agent(self.fresh("rogue")) as agent:
            agent.computer.lease("rogue", "Wander")
            assert [each.task for each in call().ended] == ["Wander"]
            assert self.person.computer.status().leases == []

    def _ask(self, action, *arguments):
        print(json.dumps([action, "Form", *arguments]), file=self._app.stdin, flush=True)
        return json.loads(self._app.stdout.readline())

    def _adds(self, field, more, act):
        before = self._ask("report")[field]
        act()
        eventually(lambda: self._ask("report")[field] == before + more)
