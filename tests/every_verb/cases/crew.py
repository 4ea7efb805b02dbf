import io
import os
import subprocess
from pathlib import Path

from every_verb.world import World
from PIL import Image
from rig.crew import power_off, stand_in
from rig.repository import repository
from rig.tmux import panes, screen, tmux
from rig.waiting import eventually

# An input line that takes prompts, as Claude Code's does.
_LISTENING = """stty -icanon; tell Stop; while printf '❯ '; read -r line; do
echo "$line" >>heard; tell UserPromptSubmit; tell Stop; done; true"""


class Area(World):
    """Agents in tmux, each with a hidden desktop. A script stands in for the harness; tests/day has the real ones."""

    def build(self):
        self.open_desktop()
        stand_in(self.user, _LISTENING)
        self.callback(power_off)
        self.shop = repository()
        self.started = self._ready(self.person.agents.start("Fix it", project=self.shop, worktree="fix", label="fix"))
        for number in self.many(5):
            Path(self.started.path, f"page{number}.html").write_text("<h1>Cart</h1>\n" * 30)
        with self.agent(self.person.agents.get("fix").agent.id) as agent:
            self.shot = agent.capture.screenshot(desktop=self.started.desktop, display=0)
        (its,) = self.person.desktop.list().desktops
        typing = ("xterm", "-geometry", "80x24+0+0", "-e", "sh", "-c", f"cat >{self.user}/typed")
        self.callback(subprocess.Popen(typing, env=os.environ | its.env, stderr=subprocess.DEVNULL).kill)
        eventually(lambda: self.person.desktop.snapshot(desktop=its.name).frontmost)

    def agents_card(self, call):
        added = {each.path: each.added for each in call(agent="fix", diff=True).files}
        assert (call.result.branch, added["page0.html"]) == ("fix", 30)

    def agents_proof(self, call):
        (proof,) = self.person.agents.card("fix").proof
        assert call(agent="fix", id=proof.id).data == Path(self.shot.path).read_bytes()

    def agents_screen(self, call):
        assert Image.open(io.BytesIO(call(agent="fix", max_side=640).jpeg)).width == 640

    def agents_operate(self, call):
        self.person.agents.operate("fix", "takeOver")
        call(agent="fix", act="type", text=(line := f"{self.fresh('secret')}\n"))
        eventually(lambda: line in (self.user / "typed").read_text())
        self.person.agents.operate("fix", "handBack")

    def agents_reply(self, call):
        self._ready(self.started)
        call(agent="fix", text=(text := self.fresh("Add test ")))
        assert text in Path(self.started.path, "heard").read_text().splitlines()

    def agents_focus(self, call):
        self.activate(self.mail)
        assert call(agent="fix").wid == self.x.focused != self.mail
        eventually(lambda: tmux("list-clients", "-F", "#{pane_id}") == [self.started.pane])

    def agents_next(self, call):
        self._ready(self.started)
        self.person.agents.select(self.person.agents.report("other", "running").agent.id)
        self.person.agents.reply("fix", "Go on")
        eventually(lambda: self.person.agents.get("fix").agent.unread)
        self.activate(self.mail)
        assert (call().pane, call.result.wid) == (self.started.pane, self.x.focused)

    def agents_start(self, call):
        self.person.projects.trust(self.shop)
        name = self.fresh("task")
        started = self._ready(call(prompt="Add a cart", project=self.shop, worktree=name, harness="claude"))
        assert Path(started.path, "prompt").read_text().endswith("Add a cart")
        self.person.worktrees.remove(name, path=self.shop, force=True)

    def agents_resume(self, call):
        """It comes last: its reboot takes the other cases' desktop away."""
        self._ready(self.started)
        eventually(lambda: b"Done." in b"".join(each.read_bytes() for each in self.home.glob("posts.db*")))
        power_off()
        self.reconnect()
        assert [(each.label, each.problem) for each in call().agents] == [("fix", None)]
        self._ready(self.started)
        assert self.started.path in panes(self.started.session, "pane_current_path")

    def _ready(self, started):
        def idle():
            listed = self.person.agents.list().agents
            return [each for each in listed if each.label == started.label and each.can_reply and each.message]

        (agent,) = eventually(idle)
        eventually(lambda: screen(agent.pane).rstrip().endswith("❯"))
        return started
