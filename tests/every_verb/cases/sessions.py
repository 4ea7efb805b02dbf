import json
import os
import shutil
from pathlib import Path

from every_verb.world import World
from rig.repository import git, repository
from rig.tmux import panes, project, runs, screen, sessions, tmux
from rig.waiting import eventually

PANES = [{"name": "server", "cmd": "echo walrus; exec cat"}, {"name": "tests", "cmd": "exec cat"}]


class Area(World):
    def build(self):
        self.open_desktop()
        self.folders = self.add_projects()
        self.shop = repository("src/shop", panes=PANES)
        self.session = self.person.sessions.launch(self.shop, attach=False).session
        for folder in self.folders[2:][: len(self.many(3)) - 1]:
            runs(self.person.sessions.launch(folder, attach=False).session, "cat", "cat")
        runs(self.session, "cat", "cat")
        self.person.projects.trust(self.folders[0])
        for number in self.many(2):
            self.person.worktrees.create(f"old{number}", path=self.shop)

    def sessions_list(self, call):
        assert {each.name for each in call().sessions} == set(sessions())

    def tmux_list(self, call):
        tmux("new-session", "-d", "-s", "stray", "cat")
        assert [each.name for each in call(include_orphans=True).orphans] == ["stray"]
        tmux("kill-session", "-t", "=stray")

    def terminals_status(self, call):
        assert (Path(call().emulator[0]).name, bool(call.result.tmux)) == ("xterm", True)

    def terminals_list(self, call):
        assert set(panes(self.session, "pane_tty")) <= {each.tty for each in call().terminals}

    def terminals_search(self, call):
        assert {each.tty for each in call(cwd=str(self.shop)).terminals} == set(panes(self.session, "pane_tty"))

    def terminals_capture(self, call):
        assert "walrus" in call(session=self.session, pane="server").text.splitlines()

    def terminals_send(self, call):
        (pane,) = tmux("new-session", "-dP", "-F", "#{pane_id}", "-s", "shell", "-c", self.user, "PS1='ready> ' sh")
        eventually(lambda: "ready>" in screen(pane))
        call(pane_id=pane, text=f"touch {(name := self.fresh('sent'))}")
        eventually(lambda: (self.user / name).exists())
        tmux("kill-session", "-t", "=shell")

    def search_query(self, call):
        assert call(query="walrus").results[0].session == self.session

    def processes_list(self, call):
        found = {each.pid for each in call(command="cat").processes if each.tmux_session == self.session}
        assert found == set(map(int, panes(self.session, "pane_pid")))

    def processes_tree(self, call):
        (server,) = tmux("display", "-p", "#{pid}")
        assert set(map(int, panes(self.session, "pane_pid"))) <= {each.pid for each in call(pid=int(server)).processes}

    def sessions_launch(self, call):
        session = call(path=self.folders[0], attach=False).session
        assert panes(session) == ["server", "tests"]
        tmux("kill-session", "-t", f"={session}")

    def sessions_kill(self, call):
        session = self.person.sessions.launch(self.folders[0], attach=False).session
        assert call(name=session).verified
        assert session not in sessions()

    def sessions_sync(self, call):
        tmux("kill-pane", "-t", panes(self.session, "pane_id")[1])
        call(path=self.shop)
        runs(self.session, "cat", "cat")

    def sessions_restart(self, call):
        before, pane = panes(self.session, "pane_pid")[0], panes(self.session, "pane_id")[0]
        assert call(path=self.shop, pane="server").verified
        runs(self.session, "cat", "cat")
        assert panes(self.session, "pane_pid")[0] != before
        eventually(lambda: "walrus" in screen(pane).splitlines())

    def sessions_detach(self, call):
        attach = ("xterm", "-e", "tmux", "attach", "-t", f"={self.session}")
        terminal = self.x.start(*attach, env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
        eventually(lambda: tmux("list-clients"))
        assert call(name=self.session).verified
        terminal.wait()
        assert self.session in sessions()

    def projects_list(self, call):
        assert {each.path for each in call().projects} >= {str(self.shop), *map(str, self.folders)}

    def projects_scan(self, call):
        new = project(self.fresh("src/new"), panes=PANES)
        assert str(new) in [each.path for each in call(root=self.user / "src").projects]
        shutil.rmtree(new)

    def projects_init(self, call):
        ((folder := project(self.fresh("plain"))) / "Procfile").write_text("web: python -m http.server\n")
        call(path=folder)
        assert "python -m http.server" in json.dumps(json.loads((folder / ".lattices.json").read_text()))

    def projects_trust(self, call):
        folder = project(self.fresh("theirs"), panes=PANES)
        assert [each.name for each in call(path=folder).panes] == ["server", "tests"]
        session = self.surfaces[-1].call("sessions.launch", {"path": folder, "attach": False})["session"]
        tmux("kill-session", "-t", f"={session}")

    def worktrees_list(self, call):
        assert {f"old{number}" for number in self.many(2)} <= {each.branch for each in call(path=self.shop).worktrees}

    def worktrees_create(self, call):
        made = call(path=self.shop, branch=(branch := self.fresh("fix")))
        assert git(made.path, "branch", "--show-current") == branch
        self.person.worktrees.remove(branch, path=self.shop)

    def worktrees_remove(self, call):
        made = call.also("worktrees.create", path=self.shop, branch=self.fresh("fix"))
        assert call(path=self.shop, branch=made.branch).verified
        assert made.path not in git(self.shop, "worktree", "list") and not Path(made.path).exists()
