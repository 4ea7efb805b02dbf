from every_verb.world import LEFT, RIGHT, World
from PIL import Image
from rig.desktop import Rect
from rig.waiting import eventually


class Area(World):
    def build(self):
        (entries := self.user / ".local/share/applications").mkdir(parents=True)
        for name in ("Slate", *(f"Tool{number}" for number in self.many(30))):
            entry = f"[Desktop Entry]\nType=Application\nName={name}\nExec=xterm -class {name} -e cat\n"
            (entries / f"{name.lower()}.desktop").write_text(entry)
        self.open_desktop()
        for number in self.many(50):
            self.person.windows.place(self.chat, ("top", "bottom")[number % 2])

    def windows_list(self, call):
        assert {each.wid for each in call().windows} == set(self.x.wids)

    def windows_get(self, call):
        window = call(app="mail")
        assert (window.wid, window.title, Rect.of(window.frame)) == (self.mail, "Inbox", self.x.frame_of(self.mail))

    def windows_search(self, call):
        assert call(query="inbox").windows[0].wid == self.mail

    def windows_resolve(self, call):
        found = call(title="Inbox", placement="right")
        assert (found.wid, Rect.of(found.frame)) == (self.mail, RIGHT)

    def windows_preview(self, call):
        self.put(self.mail, 1400)
        with Image.open(call(wid=self.mail, max_side=200).path) as picture:
            assert (max(picture.size), picture.getpixel((100, 100))[:3]) == (200, (0x33, 0x66, 0xCC))

    def windows_place(self, call):
        self.put(self.mail)
        assert call(wid=self.mail, placement="left").verified
        assert self.x.frame_of(self.mail) == LEFT

    def windows_move(self, call):
        self.put(self.mail)
        assert call(wid=self.mail, space_id=1).verified
        assert self.x.space_of(self.mail) == 1
        self.x.tell(self.mail, "_NET_WM_DESKTOP", 0)

    def windows_present(self, call):
        self.x.tell(self.mail, "_NET_WM_DESKTOP", 1)
        eventually(lambda: self.person.windows.get(self.mail).space_ids == [1])
        call(wid=self.mail, position="right")
        assert (self.x.space_of(self.mail), self.x.frame_of(self.mail)) == (0, RIGHT)

    def windows_focus(self, call):
        self.activate(self.chat)
        assert call(wid=self.mail).verified
        assert self.x.focused == self.mail

    def windows_highlight(self, call):
        self.activate(self.chat)
        call(wid=self.mail)
        assert self.x.numbers(self.x.root, "_NET_CLIENT_LIST_STACKING")[-1] == self.mail

    def windows_hide(self, call):
        assert call(wid=self.mail).verified
        assert "HIDDEN" in self.x.states_of(self.mail)
        self.activate(self.mail)

    def windows_swap(self, call):
        frames = self.put(self.mail), self.put(self.chat, 900)
        call(wid=self.mail, other=self.chat)
        assert (self.x.frame_of(self.chat), self.x.frame_of(self.mail)) == frames

    def windows_pick(self, call):
        self.put(self.mail)
        click = ("xdotool", "mousemove", 500, 400, "click", 1)
        clicking = self.meanwhile(eventually, lambda: call.result or self.x.run(*click))
        assert call(prompt="Which one?").wid == self.mail
        clicking.result()

    def search_place(self, call):
        self.put(self.mail)
        call(query="inbox", placement="right")
        assert self.x.frame_of(self.mail) == RIGHT

    def spaces_list(self, call):
        assert [len(call().spaces)] == self.x.numbers(self.x.root, "_NET_NUMBER_OF_DESKTOPS")

    def spaces_switch(self, call):
        assert call(space=2).verified
        assert self.x.numbers(self.x.root, "_NET_CURRENT_DESKTOP") == [2]
        self.person.spaces.switch(0)

    def spaces_optimize(self, call):
        self._spreads(call)

    def layout_distribute(self, call):
        self._spreads(call)

    def solo_enter(self, call):
        self.put(self.mail)
        assert Rect.of(call(wid=self.mail).frame) == self.x.frame_of(self.mail)
        assert self.x.frame_of(self.mail).h > 900
        self.person.solo.exit()

    def solo_exit(self, call):
        before = self.put(self.mail)
        self.person.solo.enter(self.mail)
        assert not call().active
        assert self.x.frame_of(self.mail) == before

    def solo_toggle(self, call):
        self.put(self.mail)
        assert call().active
        assert self.x.frame_of(self.mail).h > 900
        self.person.solo.exit()

    def solo_status(self, call):
        self.person.solo.enter(self.chat)
        assert call().wid == self.chat
        self.person.solo.exit()

    def tabs_stack(self, call):
        self.put(self.mail)
        stack = call(window_ids=[self.mail, self.chat], name="talk", placement="right")
        assert self.x.frame_of(self.mail) == self.x.frame_of(self.chat) == RIGHT
        self.person.tabs.unstack(stack.id)

    def tabs_list(self, call):
        stack = self._stack()
        assert [[tab.wid for tab in each.members] for each in call().stacks] == [[self.mail, self.chat]]
        self.person.tabs.unstack(stack)

    def tabs_add(self, call):
        stack, third = self._stack(), self.x.wids[0]
        call(window_ids=[third], id=stack)
        assert (self.x.frame_of(third), self.x.focused) == (LEFT, third)
        self.person.tabs.unstack(stack)
        self.put(third)

    def tabs_select(self, call):
        call(index=1, id=(stack := self._stack()))
        assert self.x.focused == self.chat
        self.person.tabs.unstack(stack)

    def tabs_layout(self, call):
        call(mode="grid", id=(stack := self._stack()))
        assert sum(each.w * each.h for each in map(self.x.frame_of, (self.mail, self.chat))) == LEFT.w * LEFT.h
        self.person.tabs.unstack(stack)

    def tabs_unstack(self, call):
        call(id=self._stack())
        assert (self.person.tabs.list().stacks, self.x.frame_of(self.mail)) == ([], LEFT)

    def history_list(self, call):
        receipt = self.person.windows.place(self.chat, "top").receipt
        assert call().receipts[0].receipt_id == receipt.receipt_id

    def history_undo(self, call):
        before = self.put(self.mail)
        call.also("windows.place", wid=self.mail, placement="left")
        assert call().verified
        assert self.x.frame_of(self.mail) == before

    def desktop_snapshot(self, call):
        self.activate(self.mail)
        snapshot = call()
        assert (snapshot.frontmost.wid, len(snapshot.windows)) == (self.mail, len(self.x.wids))

    def desktop_map(self, call):
        self.put(self.mail)
        assert "Mail" in call(width=120).text

    def apps_list(self, call):
        assert "Slate" in [each.name for each in call().apps]

    def apps_open(self, call):
        opened = call(app="slate")
        assert self.x.window(opened.wid).get_wm_class()[1] == "Slate"
        self.x.tell(opened.wid, "_NET_CLOSE_WINDOW")
        eventually(lambda: opened.wid not in [each.wid for each in self.person.windows.list().windows])

    def _stack(self):
        return self.person.tabs.stack([self.mail, self.chat], placement="left").id

    def _spreads(self, call):
        self.put(self.mail)
        spread = call()
        frames = {self.x.frame_of(each) for each in spread.wids}
        assert (len(frames), sum(each.w * each.h for each in frames)) == (len(self.x.wids), 1920 * 1080)
        self.person.history.undo()
