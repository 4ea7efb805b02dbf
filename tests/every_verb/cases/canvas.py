from pathlib import Path

import psutil
from every_verb.world import World
from rig.blink import Onlooker, blink_pid, middle
from rig.desktop import Rect
from rig.waiting import eventually

PALETTE, MAP = "Lattices palette", "Lattices map"


class Area(World):
    def build(self):
        self.open_desktop()
        self.eyes = Onlooker(self.x)
        self.notes = self.person.canvas.notes
        for number in self.many(2):
            self.person.canvas.workspaces.create(f"team{number}")
        for number in self.many(50):
            self.notes.create(f"Meeting {number}", f"- [ ] Call supplier {number}\n" * 20, workspace="team0")
        self.plan = Path(self.notes.create("Plan", "- [ ] Tag the build").path)
        for number in self.many(1):
            self.person.canvas.pin(f"meeting-{number}")

    def canvas_notes_create(self, call):
        assert "Ship it" in Path(call(title=self.fresh("Idea "), body="Ship it", tags=["a", "b"]).path).read_text()

    def canvas_notes_get(self, call):
        self.plan.write_text(f"{self.plan.read_text()}\n{(word := self.fresh('edited'))}\n")
        assert word in call(id="plan").body

    def canvas_notes_write(self, call):
        call(id="plan", body=(body := self.fresh("- [x] Tag the build ")))
        assert self.plan.read_text().rstrip().endswith(body)

    def canvas_notes_append(self, call):
        call(id="plan", text=(line := self.fresh("- [ ] Announce ")))
        assert self.plan.read_text().splitlines()[-1] == line

    def canvas_notes_delete(self, call):
        note = self.notes.create(self.fresh("Scrap "), "Old")
        assert "Old" in Path(call(id=note.id).path).read_text() and not Path(note.path).exists()

    def canvas_notes_list(self, call):
        self.notes.append("plan", "Later")
        assert call().notes[0].id == "plan"

    def canvas_notes_search(self, call):
        assert call(query="supplier 7").notes[0].title.startswith("Meeting 7")

    def canvas_workspaces_create(self, call):
        made = call(name=self.fresh("Shop"), brand="#25c2a0")
        assert self.person.canvas.workspaces.list(made.name).workspaces[0].brand == "#25c2a0"

    def canvas_workspaces_list(self, call):
        assert {each.name: each.count for each in call().workspaces}["team0"] == len(self.many(50))

    def canvas_pin(self, call):
        call(id="plan", x=100, y=120, width=300, height=200)
        eventually(lambda: self.eyes.frame("Pin: plan") == Rect(100, 120, 300, 200))
        self._unpin("plan")

    def canvas_move(self, call):
        self.person.canvas.pin("plan", x=100, y=120, width=300, height=200)
        call(id="plan", x=500, y=320)
        eventually(lambda: self.eyes.frame("Pin: plan") == Rect(500, 320, 300, 200))
        self._unpin("plan")

    def canvas_focus(self, call):
        call(id="plan")
        self.eyes.sees("Pin: plan")
        self._unpin("plan")

    def canvas_unpin(self, call):
        call.also("canvas.pin", id="plan")
        self.eyes.sees("Pin: plan")
        assert call(id="plan").unpinned == ["plan"]
        self.eyes.sees_no("Pin: plan")

    def canvas_jot(self, call):
        note = call().id
        eventually(lambda: self.eyes.keyboard_is_in() == f"Pin: {note}")
        self._unpin(note)

    def canvas_list(self, call):
        assert {each.id for each in call().pins} == {f"meeting-{number}" for number in self.many(1)}

    def canvas_status(self, call):
        assert call().notes == len(list(self.plan.parent.glob("*.md")))

    def canvas_draw(self, call):
        call(kind="toast", text="The tests pass", style="success", ttl_ms=60_000)
        self.eyes.sees("Lattices toast")
        self._clear("Lattices toast")

    def canvas_clear(self, call):
        drawn = call.also("canvas.draw", kind="toast", text="Soon gone", ttl_ms=60_000)
        self.eyes.sees("Lattices toast")
        assert call().cleared == [drawn.id]
        self.eyes.sees_no("Lattices toast")

    def canvas_actors_put(self, call):
        call(id="ci", x=800, y=600)
        self._actor_at(800, 600)

    def canvas_actors_move(self, call):
        call.also("canvas.actors.put", id="ci", x=800, y=600)
        call(id="ci", x=900, y=500, duration_ms=20)
        self._actor_at(900, 500)

    def canvas_actors_show(self, call):
        call.also("canvas.actors.put", id="ci", x=800, y=600)
        self.eyes.sees("Lattices actor")
        assert not call(action="hide").visible
        self.eyes.sees_no("Lattices actor")
        self.person.canvas.actors.show("show")
        self._actor_at(800, 600)

    def canvas_actors_attach(self, call):
        call.also("canvas.actors.put", id="ci", x=800, y=600)
        assert call(id="ci", hud_html="<b>3 of 7</b> jobs are done").attached
        self._actor_at(800, 600)

    def palette_open(self, call):
        assert call(query="inbox").query == "inbox"
        self._closes(PALETTE, self.person.palette.toggle)

    def palette_toggle(self, call):
        assert call().palette
        self._closes(PALETTE, self.person.palette.toggle)

    def palette_map(self, call):
        assert call().map
        self._closes(MAP, self.person.palette.map)

    def palette_status(self, call):
        self.person.palette.open("inbox")
        eventually(lambda: "Inbox" in str(self.person.palette.status().rows))
        assert "Inbox" in str(call().rows)
        self._closes(PALETTE, self.person.palette.toggle)

    def ui_settings(self, call):
        call(search="theme")
        self._closes("Lattices Settings", lambda: self.x.tell(self.x.x.get_input_focus().focus, "_NET_CLOSE_WINDOW"))

    def ui_autostart(self, call):
        assert "ui start" in Path(call(via="xdg").autostart).read_text()
        self.person.ui.autostart(False)

    def ui_start(self, call):
        assert call().started
        assert self.person.hotkeys.list().active

    def ui_status(self, call):
        self.person.ui.start()
        assert call().started

    def ui_quit(self, call):
        self.person.ui.start()
        blink = psutil.Process(blink_pid(self.person))
        assert not call().started
        eventually(lambda: not self.eyes.windows())
        assert blink_pid(self.person) != blink.pid

    def _unpin(self, note):
        self.person.canvas.unpin(note)
        self.eyes.sees_no(f"Pin: {note}")

    def _clear(self, title):
        self.person.canvas.clear()
        self.eyes.sees_no(title)

    def _actor_at(self, x, y):
        eventually(lambda: (frame := self.eyes.frame("Lattices actor")) and middle(frame) == (x, y))
        self._clear("Lattices actor")

    def _closes(self, title, close):
        eventually(lambda: self.eyes.keyboard_is_in() == title)
        close()
        self.eyes.sees_no(title)
