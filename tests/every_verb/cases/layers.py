import json

from every_verb.world import LEFT, RIGHT, World
from rig.tmux import sessions


class Area(World):
    def build(self):
        self.open_desktop()
        folders = self.add_projects()
        talk = {"id": "talk", "projects": [{"app": "Mail", "tile": "left"}, {"app": "Chat", "tile": "right"}]}
        others = [{"id": f"work{n}", "projects": [{"app": f"App{n % 5}", "tile": "top"}]} for n in self.many(3)]
        groups = [
            {"id": f"shop{n}", "tabs": [{"path": str(each)} for each in folders[n : n + 2]]} for n in self.many(2)
        ]
        self.write("workspace.json", {"groups": groups, "layers": [talk, *others]})
        for folder in folders[:2]:
            self.person.projects.trust(folder)
        self._add_session_layers()

    def layers_list(self, call):
        assert {each.id: set(each.wids) for each in call().layers}["talk"] == {self.mail, self.chat}

    def layers_activate(self, call):
        self._arranges(lambda: call(name="talk"))

    def layers_switch(self, call):
        self._arranges(lambda: call(name="talk", mode="retile"))

    def layers_assign(self, call):
        call(wid=self.mail, layer="work0")
        assert self.mail in self._wids_of("work0")
        self.person.layers.unassign(self.mail)

    def layers_unassign(self, call):
        self.person.layers.assign(self.mail, "work0")
        call(wid=self.mail)
        assert self.mail not in self._wids_of("work0")

    def layers_map(self, call):
        self.person.layers.assign(self.mail, "work1")
        assert call().windows == {str(self.mail): "work1"}
        self.person.layers.unassign(self.mail)

    def layers_save(self, call):
        saved = call(name="desk", replace=True)
        assert {each.wid for each in saved.windows} == set(self.x.wids)
        with open(saved.path) as file:
            assert "Mail" in json.dumps(json.load(file))

    def groups_list(self, call):
        assert [len(each.tabs) for each in call().groups] == [2 for _ in self.many(2)]

    def groups_launch(self, call):
        assert call(id="shop0", attach=False).verified
        assert len(sessions()) == 2
        self.person.groups.kill("shop0")

    def groups_kill(self, call):
        self.person.groups.launch("shop0", attach=False)
        assert len(call(id="shop0").sessions) == 2
        assert sessions() == []

    def sessions_layers_list(self, call):
        assert len(call().layers) == len(self.many(3))

    def sessions_layers_create(self, call):
        call(name="review", window_ids=[self.mail, self.chat])
        assert self._members("review") == [self.mail, self.chat]

    def sessions_layers_assign(self, call):
        self.person.sessions.layers.create("review", [self.mail])
        call(layer_name="review", wid=self.chat)
        assert self._members("review") == [self.mail, self.chat]

    def sessions_layers_remove(self, call):
        first, _ = self.person.sessions.layers.create("review", [self.mail, self.chat]).windows
        call(layer_name="review", ref_id=first.id)
        assert self._members("review") == [self.chat]

    def sessions_layers_switch(self, call):
        tiles = [{"wid": self.mail, "tile": "left"}, {"wid": self.chat, "tile": "right"}]
        self.person.sessions.layers.create("review", windows=tiles)
        self._arranges(lambda: call(name="review"))
        self.person.sessions.layers.delete("review")

    def sessions_layers_rename(self, call):
        self.person.sessions.layers.create("draft", [self.mail])
        call(old_name="draft", name="review")
        assert self._members("review") == [self.mail]

    def sessions_layers_delete(self, call):
        self.person.sessions.layers.create("review", [self.mail])
        call(name="review")
        assert "review" not in [each.name for each in self.person.sessions.layers.list().layers]

    def sessions_layers_clear(self, call):
        call()
        assert self.person.sessions.layers.list().layers == []
        self._add_session_layers()

    def _add_session_layers(self):
        for number in self.many(3):
            self.person.sessions.layers.create(f"task{number}", self.x.wids[number : number + 2])

    def _arranges(self, switch):
        self.put(self.mail), self.put(self.chat)
        assert switch().verified
        assert (self.x.frame_of(self.mail), self.x.frame_of(self.chat)) == (LEFT, RIGHT)

    def _wids_of(self, layer):
        return next(each.wids for each in self.person.layers.list().layers if each.id == layer)

    def _members(self, name):
        """Of a session layer, which is then deleted."""
        (layer,) = (each for each in self.person.sessions.layers.list().layers if each.name == name)
        self.person.sessions.layers.delete(name)
        return [each.wid for each in layer.windows]
