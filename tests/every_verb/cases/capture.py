import os
import subprocess
from pathlib import Path

from every_verb.world import World
from PIL import Image, ImageDraw, ImageFont
from rig.tmux import screen, tmux
from rig.waiting import eventually

BLUE = (0x33, 0x66, 0xCC)


class Area(World):
    def build(self):
        self.open_desktop()
        self.put(self.mail, 1400)  # uncovered: it has no program behind it to repaint it
        self.picture = self.user / "sign.png"
        sign = Image.new("RGB", (400, 100), "white")
        ImageDraw.Draw(sign).text((20, 20), "Order saved", "black", ImageFont.load_default(40))
        sign.save(self.picture)
        for number in self.many(10):
            self.person.runs.create(f"Task {number}")
        self.run_id = self.person.runs.create("Expenses").id
        for _ in self.many(5):
            self.person.capture.screenshot(wid=self.mail)
        self.person.runs.create("Next")
        tmux("new-session", "-d", "-s", "shop", "cat")
        self.x.start("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
        self.terminal = eventually(lambda: self.person.terminals.search(session="shop").terminals[0].window_id)
        self.person.settings.set("ocr.skippedApps", ["App*", "Mail", "Chat"])

    def capture_screenshot(self, call):
        with Image.open(call(wid=self.mail).path) as picture:
            assert picture.getpixel((200, 200))[:3] == BLUE

    def capture_record(self, call):
        recording = call(wid=self.mail)
        assert self._codec(call.also("capture.stop", id=recording.id).path) == "h264"

    def capture_stop(self, call):
        assert self._codec(call(id=call.also("capture.record", wid=self.mail).id).path) == "h264"

    def capture_stage(self, call):
        self.activate(self.chat)
        assert call(wid=self.mail).wids == [self.mail]
        assert self.x.numbers(self.x.root, "_NET_CLIENT_LIST_STACKING")[-1] == self.mail
        self.person.capture.unstage()

    def capture_status(self, call):
        self.person.capture.stage(wid=self.chat)
        assert [each.wids for each in call().stages] == [[self.chat]]
        self.person.capture.unstage()

    def capture_unstage(self, call):
        call.also("capture.stage", wid=self.chat)
        assert call().cleared
        assert self.person.capture.status().stages == []

    def runs_create(self, call):
        assert Path(call(title="File the expenses").artifact_directory_path).is_dir()

    def runs_list(self, call):
        made = call.also("runs.create", title="Latest")
        assert call().runs[0].id == made.id

    def runs_get(self, call):
        assert len(call(id=self.run_id).artifacts) == len(self.many(5))

    def runs_report(self, call):
        assert "Expenses" in Path(call(id=self.run_id, path=self.user / "report.html").path).read_text()

    def artifacts_list(self, call):
        assert [Path(each.path).is_file() for each in call(run_id=self.run_id).artifacts] == [
            True for _ in self.many(5)
        ]

    def artifacts_zoom(self, call):
        with Image.open(call(path=self.picture, region={"x": 0, "y": 0, "w": 100, "h": 50}, scale=3).path) as zoomed:
            assert zoomed.size == (300, 150)

    def artifacts_analyze(self, call):
        assert call(path=self.picture, contains="Order saved").verified

    def ocr_enable(self, call):
        self.person.ocr.disable()
        word = self._print()
        assert call().enabled
        eventually(lambda: self.person.ocr.search(word).results)

    def ocr_disable(self, call):
        self.person.ocr.enable()
        assert not call().enabled
        assert self.person.settings.get("ocr.enabled").value is False

    def ocr_scan(self, call):
        self.person.ocr.enable()
        word = self._print()
        assert call().window_count == 1
        assert self.person.ocr.search(word).results[0].wid == self.terminal

    def ocr_status(self, call):
        self._remembered()
        assert call().entries > 0

    def ocr_search(self, call):
        assert (word := self._remembered()) in call(query=word).results[0].snippet

    def ocr_history(self, call):
        assert self._remembered() in call(wid=self.terminal).results[0].full_text

    def ocr_forget(self, call):
        word = self._remembered()
        self.person.ocr.disable()
        assert call(query=word).forgotten > 0
        assert word.encode() not in b"".join(each.read_bytes() for each in self.home.glob("ocr.db*"))

    def _print(self):
        word = f"{self.fresh('walrus')}x"
        tmux("send-keys", "-t", "shop:", word, "Enter")
        eventually(lambda: screen("shop:").count(word) == 2)
        return word

    def _remembered(self):
        self.person.ocr.enable()
        word = self._print()
        self.person.ocr.scan(wid=self.terminal)
        return word

    def _codec(self, path):
        argv = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name", "-of", "csv=p=0", path]
        return subprocess.run(argv, capture_output=True, text=True, check=True).stdout.strip()
