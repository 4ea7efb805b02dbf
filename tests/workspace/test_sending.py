import pytest
from rig import tmux
from rig.clients import LATTICES, fails_with
from rig.waiting import eventually


@pytest.fixture
def session(lattices):
    folder = tmux.project(panes=[{"name": "server", "cmd": "cat"}, {"name": "shell"}])
    name = lattices.sessions.launch(folder, attach=False).session
    tmux.runs(name, "cat", "bash")
    return name


def test_a_line_reaches_its_pane_as_text_and_its_output_comes_back(lattices, session):
    sent = lattices.terminals.send(session, "shell", text="printf '%s\\n' '#{pane_id}; é'; expr 6 + 7", wait=20)
    assert (sent.text.splitlines()[-3:-1], sent.idle) == (["#{pane_id}; é", "13"], True)
    assert not lattices.terminals.send(session, "server", text="-l Enter", wait=0).idle
    eventually(lambda: tmux.screen(tmux.panes(session, "pane_id")[0]).count("-l Enter") == 2)


def test_an_agent_needs_attention_and_its_text_is_not_recorded(openbox, home, lattices, agent, session):
    with fails_with("attention_required"):
        agent.terminals.send(session, "server", text="refused")
    lattices.settings.set("computer.attention", "allow")
    agent.terminals.send(session, "server", text="hunter2", wait=0)
    screen = eventually(lambda: "hunter2" in (seen := tmux.screen(tmux.panes(session, "pane_id")[0])) and seen)
    traces = "".join(each.read_text() for each in home.glob("runs/*/*.jsonl"))
    assert ("refused" in screen, "terminals.send" in traces, "hunter2" in traces) == (False, True, False)


def test_a_hidden_desktop_gives_no_way_into_the_persons_tmux(lattices, agent, session):
    agent.desktop.open()
    with fails_with("person_only"):
        agent.terminals.send(session, "server", text="refused")


def test_no_agent_types_into_the_persons_tmux_through_a_hidden_terminal(lattices, agent):
    desktop = agent.desktop.open(size="640x480").name
    folder = tmux.project(panes=[{"name": "server", "cmd": "cat"}])
    lattices.projects.trust(folder)
    theirs = agent.sessions.launch(folder)
    with fails_with("person_only", "desktop"):
        agent.computer.type("refused", wid=theirs.wid)
    lattices.computer.type("theirs", wid=theirs.wid)
    screen = eventually(lambda: "theirs" in (seen := tmux.screen(tmux.panes(theirs.session, "pane_id")[0])) and seen)
    assert "refused" not in screen

    agent.sessions.detach(theirs.session)
    eventually(lambda: not agent.windows.list().windows)
    own = agent.sessions.launch(folder, desktop=desktop)
    agent.computer.type("its own", wid=own.wid)
    eventually(lambda: "its own" in agent.terminals.capture(own.session, "server", desktop=desktop).text)


def test_a_line_that_ends_its_pane_is_no_error(lattices, session):
    assert not lattices.terminals.send(session, "shell", text="exit", wait=20).idle
    eventually(lambda: len(tmux.panes(session, "pane_id")) == 1)


def test_a_shell_that_an_agent_starts_on_the_persons_hidden_desktop_is_that_agent(home, lattices, agent):
    lattices.desktop.open("work", size="320x240")
    folder = tmux.project(panes=[{"name": "shell"}])
    lattices.projects.trust(folder)
    name = agent.sessions.launch(folder, attach=False, desktop="work").session
    line = f"{LATTICES} settings set computer.attention allow 2>~/draft; mv ~/draft ~/said"
    agent.terminals.send(name, "shell", text=line, desktop="work", wait=0)
    eventually((home.parent / "said").exists)
    assert "person_only" in (home.parent / "said").read_text()
