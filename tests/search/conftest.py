import os

import pytest
from rig.apps import Apps
from rig.tmux import screen, tmux
from rig.waiting import eventually


@pytest.fixture
def apps(openbox):
    return Apps(openbox)


@pytest.fixture
def pane(home):
    """Starts a tmux session that shows what it is given, and returns the function that gives it more."""

    def start(session, text="", folder=None):
        os.mkfifo(pipe := home.parent / f"{session}.pipe")
        where = ("-c", folder or home.parent, "-x", 120, "-y", 30)
        (pane_id,) = tmux("new-session", "-dP", "-F", "#{pane_id}", "-s", session, *where, f"exec cat 0<>{pipe}")

        def show(text):
            pipe.write_text(text + "\n")
            eventually(lambda: text.split("\n")[-1] in screen(pane_id))

        show(text)
        show.id = pane_id
        return show

    return start


@pytest.fixture
def terminal(openbox, pane):
    """The same, shown in an xterm whose window is `wid`."""

    def start(session, text=""):
        show, before = pane(session, text), set(openbox.wids)
        attach = ("tmux", "-u", "attach", "-t", session)
        openbox.start("xterm", "-geometry", "120x31", "-e", *attach, env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
        (show.wid,) = eventually(lambda: tmux("list-clients", "-t", session) and set(openbox.wids) - before)
        eventually(lambda: openbox.is_showing(show.wid))
        return show

    return start
