import json
import os
import select

import psutil
from every_verb.world import World
from rig.ntfy import Ntfy


class Area(World):
    def build(self):
        self.topic = self.closing(Ntfy())
        self.person.settings.set("notify.ntfy", self.topic.url)
        self.person.settings.set("ui.theme", "dark")

    def api_schema(self, call):
        assert [list(each.params["required"]) for each in call(method="windows.place").methods] == [["placement"]]

    def daemon_status(self, call):
        assert psutil.Process(call().pid).environ()["LATTICES_HOME"] == call.result.home == str(self.home)

    def daemon_stop(self, call):
        self._ends(self.person.daemon.status().pid, call)
        self.reconnect()

    def diagnostics_list(self, call):
        for _ in self.many(10):
            self.person.call("settings.get", {"name": "terminal"})
        assert call().entries[-1].message in (self.home / "log/daemon.log").read_text()

    def events_subscribe(self, call):
        assert call(events=["settings.changed"]).events == ["settings.changed"]
        self.person.settings.set("runs.keep", 1000 + int(self.fresh("")))
        assert call.surface.next_event("settings.changed")["name"] == "runs.keep"
        call.also("events.unsubscribe")

    def events_unsubscribe(self, call):
        if call.surface.name != "CLI":  # whose connection is this call's alone
            call.also("events.subscribe", events=["settings.changed"])
        assert call(events=["settings.changed"]).events == []

    def helpers_list(self, call):
        pid = self.person.helpers.start("action").pid
        assert {each.name: each.pid for each in call().helpers}["action"] == pid

    def helpers_install(self, call):
        """With nothing left to install. tests/voice/test_installing.py has one that is missing."""
        assert call(name="blink").installed

    def helpers_start(self, call):
        self.person.helpers.stop("action")
        with open(f"/proc/{call(name='action').pid}/cmdline") as process:
            assert "action" in process.read()

    def helpers_stop(self, call):
        self._ends(self.person.helpers.start("action").pid, lambda: call(name="action"))

    def settings_list(self, call):
        assert {each.name: each.value for each in call().settings}["ui.theme"] == "dark"

    def settings_get(self, call):
        assert call(name="ui.theme").value == "dark"

    def settings_set(self, call):
        self.person.settings.reset("cursor.angleDeg")
        call(name="cursor.angleDeg", value=-16)
        assert self._saved()["cursor.angleDeg"] == -16

    def settings_reset(self, call):
        self.person.settings.set("cursor.shape", "wedge")
        assert call(name="cursor.shape").value == "shard"
        assert "cursor.shape" not in self._saved()

    def settings_cursor_appearance_get(self, call):
        self.person.settings.set("cursor.shape", "prism")
        assert call().shape == "prism"

    def settings_cursor_appearance_set(self, call):
        self.person.settings.reset("cursor.size")
        call(size="large")
        assert self._saved()["cursor.size"] == "large"

    def notify_status(self, call):
        assert call().notifiers == ["ntfy"]

    def notify_test(self, call):
        before = len(self.topic.messages)
        call()
        assert len(self.topic.messages) == before + 1

    def _saved(self):
        return json.loads((self.home / "settings.json").read_text())

    def _ends(self, pid, stop):
        process = os.pidfd_open(pid)
        stop()
        assert select.select([process], [], [], 20)[0]
        os.close(process)
