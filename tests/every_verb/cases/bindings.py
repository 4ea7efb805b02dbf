from every_verb.world import LEFT, RIGHT, World
from rig.desktop import Rect
from rig.waiting import eventually

PLACING = {"type": "windows.place", "params": {"placement": "left"}}
RULE = {"id": "place", "trigger": {"button": "forward", "kind": "click"}, "action": PLACING}


class Area(World):
    def build(self):
        self.add_projects()
        self.open_desktop()
        self.person.hotkeys.enable()
        self.person.hotkeys.bind("super+f6", "windows.place", PLACING["params"])
        self.person.mouse.shortcuts.enable()

    def intents_list(self, call):
        assert all(each.examples for each in call().intents) and call.result.intents

    def intents_run(self, call):
        self.put(self.mail), self.put(self.chat)
        assert call(text="put mail on the left and chat on the right").verified
        assert (self.x.frame_of(self.mail), self.x.frame_of(self.chat)) == (LEFT, RIGHT)

    def assistant_preview(self, call):
        before = self.put(self.mail)
        assert [each.slots["wid"] for each in call(transcript="put mail on the left").data.actions] == [self.mail]
        assert self.x.frame_of(self.mail) == before

    def deck_manifest(self, call):
        assert "layout.placeFrontmost" in [each.id for page in call().pages for each in page.actions]

    def deck_snapshot(self, call):
        assert {each.wid for each in call().switcher} == set(self.x.wids)

    def deck_perform(self, call):
        self.put(self.mail)
        assert call(action_id="layout.placeFrontmost", payload={"placement": "left"}).ok
        assert self.x.frame_of(self.mail) == LEFT

    def hotkeys_list(self, call):
        assert {each.keys: each.does for each in call().hotkeys}["ctrl+alt+left"] == "windows.place left"

    def hotkeys_status(self, call):
        assert call().active

    def hotkeys_config(self, call):
        assert "bindsym" in call(dialect="sway").text

    def hotkeys_enable(self, call):
        self.person.hotkeys.disable()
        call()
        self._places("key", "super+F6")

    def hotkeys_disable(self, call):
        assert not call().active
        assert self.person.settings.get("hotkeys.mode").value == "off"
        self.person.hotkeys.enable()

    def hotkeys_bind(self, call):
        call(keys="super+f7", verb="windows.place", params={"placement": "left"})
        self._places("key", "super+F7")
        self.person.hotkeys.unbind("super+f7")

    def hotkeys_unbind(self, call):
        call.also("hotkeys.bind", keys="super+f8", verb="history.undo")
        assert "super+f8" not in [each.keys for each in call(keys="super+f8").hotkeys]

    def hotkeys_press(self, call):
        self.put(self.mail)
        call(keys="mod+right")
        eventually(lambda: self.x.frame_of(self.mail) == RIGHT)

    def mouse_find(self, call):
        self.x.run("xdotool", "mousemove", 70, 90)
        assert (call().x, call.result.y) == (70, 90)

    def mouse_summon(self, call):
        self.x.root.warp_pointer(5, 5)
        self.x.x.sync()
        call(x=640, y=480)
        assert ((pointer := self.x.root.query_pointer()).root_x, pointer.root_y) == (640, 480)

    def mouse_status(self, call):
        self._rules(RULE)
        assert call().active

    def mouse_shortcuts_get(self, call):
        self._rules(RULE)
        assert [each.id for each in call().rules] == ["place"]

    def mouse_shortcuts_enable(self, call):
        self._rules(RULE)
        self.person.mouse.shortcuts.disable()
        call()
        self._places("click", 9)

    def mouse_shortcuts_disable(self, call):
        self._rules(RULE)
        assert not call().active
        self.person.mouse.shortcuts.enable()

    def mouse_shortcuts_reload(self, call):
        self._rules()
        self.write("mouse-shortcuts.json", {"rules": [RULE]})
        call()
        self._places("click", 9)

    def mouse_shortcuts_set(self, call):
        self._rules()
        call(config={"rules": [RULE]})
        self._places("click", 9)

    def mouse_shortcuts_upsert(self, call):
        self._rules()
        call(rule=RULE)
        self._places("click", 9)

    def mouse_shortcuts_remove(self, call):
        self._rules()
        call.also("mouse.shortcuts.upsert", rule=RULE)
        assert call(id="place").rules == []

    def mouse_shortcuts_restore_defaults(self, call):
        self._rules()
        call()
        assert "screenshot" in (self.home / "mouse-shortcuts.json").read_text()

    def _rules(self, *rules):
        self.person.mouse.shortcuts.set({"rules": rules})

    def _places(self, *gesture):
        """The person's key or button puts the front window on the left."""
        self.put(self.mail)
        self.x.run("xdotool", "mousemove", 500, 400, *gesture)
        eventually(lambda: Rect.of(self.person.windows.get(self.mail).frame) == LEFT == self.x.frame_of(self.mail))
