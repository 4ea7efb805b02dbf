import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig.clients import LATTICES, cli, cli_json, fails_with
from rig.desktop import Rect
from rig.tmux import hash_of, panes, project, runs, screen, sessions, tmux
from rig.waiting import eventually

import lattices as sdk
from lattices.core.domains.projects.project import session_name

THREE = [
    {"name": "edit", "size": 70},
    {"name": "server", "cmd": "sleep 600"},
    {"name": "logs", "cmd": "tail -f /dev/null"},
]


def launch(lattices, folder):
    return lattices.sessions.launch(folder, attach=False).session


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def test_sessions_are_named_as_the_original_names_them():
    assert session_name(Path("/srv/my.app")) == "my-app-a83752"


def test_launch_makes_the_declared_panes(lattices):
    folder = project(panes=THREE)
    launched = lattices.sessions.launch(folder, attach=False)
    session = f"app-{hash_of(folder)}"
    assert (launched.session, launched.already_running, launched.verified) == (session, False, True)
    assert panes(session) == ["edit", "server", "logs"]
    runs(session, "bash", "sleep", "tail")
    assert panes(session, "pane_active") == ["1", "0", "0"]
    assert panes(session, "pane_current_path") == [str(folder)] * 3
    assert panes(session, "window_name")[0] == "app"
    left, right, below = map(int, panes(session, "pane_width"))
    assert (round(100 * left / (left + right)), right) == (70, below)
    assert [(each.name, each.path) for each in lattices.sessions.list().sessions] == [(session, str(folder))]


def test_launching_again_changes_nothing_even_in_a_race(home):
    folder = project(panes=THREE)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: sdk.connect().sessions.launch(folder, attach=False), range(4)))
    assert sorted(each.already_running for each in results) == [False, True, True, True]
    assert panes(results[0].session) == ["edit", "server", "logs"]


@pytest.mark.parametrize(
    "name",
    [
        "a b",
        'it\'s "q"',
        "$(touch PWNED)`touch PWNED`",
        "#{pid} #(touch PWNED) ## #[x]",
        "end;",
        "a.b:c",
        "日本語🙂",
        "-x ~ \\ %1",
    ],
)
def test_odd_folder_and_pane_names_stay_text(lattices, home, name):
    folder = project(
        name, panes=[{"name": name, "cmd": "pwd > where;"}, {"name": f"{name} 2", "cmd": "echo '#{pid}; $x' > said"}]
    )
    session = launch(lattices, folder)
    assert sessions() == [session]
    assert panes(session) == [name, f"{name} 2"]
    assert eventually(lambda: lines(folder / "where")) == [str(folder)]
    assert eventually(lambda: lines(folder / "said")) == ["#{pid}; $x"]
    assert lattices.sessions.list().sessions[0].path == str(folder)
    assert "where" in lattices.terminals.capture(session, name).text
    assert not list(home.parent.rglob("PWNED"))
    assert lattices.sessions.kill(session).verified


@pytest.mark.parametrize(
    "config",
    [
        "set -g base-index 1\nsetw -g pane-base-index 1",
        f"set -g default-shell {shutil.which('fish')}",
        f"set -g default-shell {shutil.which('zsh')}",
        "set -g no-such-option on",
        "setw -g synchronize-panes on",
        "set -g destroy-unattached on\nset -s exit-unattached on\nsetw -g other-pane-width 20",
    ],
    ids=["base-index", "fish", "zsh", "broken", "synchronised", "unattached"],
)
def test_the_users_tmux_config_changes_nothing(lattices, home, config):
    (home.parent / ".tmux.conf").write_text(config + "\n")
    (home.parent / ".zshrc").touch()
    folder = project(panes=[{"name": name, "cmd": f"echo {name} >> {name}; sleep 600"} for name in "abcd"])
    session = launch(lattices, folder)
    runs(session, *["sleep"] * 4)
    eventually(lambda: panes(session) == list("abcd"))
    assert [lines(folder / name) for name in "abcd"] == [[name] for name in "abcd"]
    assert panes(session, "pane_active") == ["1", "0", "0", "0"]
    assert int(panes(session, "pane_width")[0]) == pytest.approx(120, abs=1)


def test_the_users_hook_runs_when_a_session_is_first_attached(lattices, home):
    (home.parent / ".tmux.conf").write_text('set-hook -g client-attached "set -ga @greeted x"\n')
    session = launch(lattices, project(panes=THREE))
    attach = ["tmux", "-C", "attach-session", "-t", session]
    with subprocess.Popen(attach, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL):
        eventually(lambda: tmux("show-options", "-gv", "@greeted") == ["x"])


def test_restarting_one_of_synchronised_panes_spares_the_others(lattices):
    folder = project(panes=[{"name": name, "cmd": f"echo {name} >> ran; sleep 600"} for name in "ab"])
    session = launch(lattices, folder)
    runs(session, "sleep", "sleep")
    tmux("set-option", "-w", "-t", f"={session}:", "synchronize-panes", "on")
    (other,) = lattices.processes.tree(int(panes(session, "pane_pid")[0])).processes
    lattices.sessions.restart(folder, "b")
    eventually(lambda: sorted(lines(folder / "ran")) == ["a", "b", "b"])
    assert Path(f"/proc/{other.pid}").exists()
    assert panes(session, "pane_synchronized") == ["1", "1"]


@pytest.mark.parametrize("verb", ["restart", "sync"])
def test_a_pane_kept_by_remain_on_exit_is_revived(lattices, home, verb):
    (home.parent / ".tmux.conf").write_text("set -g remain-on-exit on\n")
    folder = project(panes=[{"name": "a", "cmd": "test -e ran && sleep 600; touch ran; exit"}, {"name": "b"}])
    session = launch(lattices, folder)
    eventually(lambda: panes(session, "pane_dead") == ["1", "0"])
    assert not lattices.sessions.launch(folder, attach=False).verified
    assert getattr(lattices.sessions, verb)(folder).verified
    runs(session, "sleep", "bash")


def test_a_mistyped_placement_launches_nothing(openbox, lattices):
    with fails_with("invalid_placement", "left"):
        lattices.sessions.launch(project(panes=THREE), placement="lefft")
    assert sessions() == []


@pytest.mark.parametrize("emulator", ["kitty", "xfce4-terminal", "konsole"])
def test_other_emulators_show_the_session(openbox, lattices, emulator):
    lattices.settings.set("terminal", emulator)
    launched = lattices.sessions.launch(project(panes=THREE), placement="right")
    eventually(lambda: f"[lattices:{launched.session}]" in openbox.title_of(launched.wid))
    assert openbox.frame_of(launched.wid).x == 960


def test_a_link_to_an_emulator_gets_that_emulators_flags(openbox, lattices, home):
    (link := home.parent / "x-terminal-emulator").symlink_to(shutil.which("konsole"))
    lattices.settings.set("terminal", str(link))
    launched = lattices.sessions.launch(project())
    eventually(lambda: f"[lattices:{launched.session}]" in openbox.title_of(launched.wid))


def test_a_slow_shell_gets_its_command_once(lattices, home):
    folder = project(ensure=True, panes=[{"name": "a", "cmd": "echo ran >> ran"}])
    lattices.tmux.list()
    os.mkfifo(gate := home.parent / "gate")
    (home.parent / ".bash_profile").write_text(f"cat {gate}")
    session = launch(lattices, folder)
    launch(lattices, folder)
    lattices.sessions.sync(folder)
    lattices.sessions.restart(folder, "a")
    tmux("send-keys", "-t", f"={session}:", "echo done >> ran", "Enter")
    gate.write_text("")
    eventually(lambda: "done" in lines(folder / "ran"))
    assert lines(folder / "ran") == ["ran", "done"]


def test_a_session_whose_name_is_a_prefix_of_another_is_told_apart(lattices):
    folder = project(panes=THREE)
    longer = f"app-{hash_of(folder)}-old"
    tmux("new-session", "-d", "-s", longer)
    with fails_with("session_not_found", longer):
        lattices.sessions.kill(path=folder)
    session = launch(lattices, folder)
    assert len(panes(longer)) == 1
    assert [each.name for each in lattices.tmux.list(include_orphans=True).orphans] == [longer]
    lattices.sessions.kill(session)
    assert sessions() == [longer]


@pytest.mark.parametrize("closed", [0, 1, 2])
def test_panes_keep_their_identity_when_one_is_closed(lattices, closed):
    folder = project(panes=THREE)
    session = launch(lattices, folder)
    runs(session, "bash", "sleep", "tail")
    ids = panes(session, "pane_id")
    tmux("kill-pane", "-t", ids.pop(closed))
    assert lattices.sessions.sync(folder).verified
    assert panes(session) == ["edit", "server", "logs"]
    runs(session, "bash", "sleep", "tail")
    assert [each for index, each in enumerate(panes(session, "pane_id")) if index != closed] == ids


def test_restart_reaches_the_right_pane_and_ends_a_stubborn_command(lattices):
    stubborn = "sh -c 'trap \"\" INT TERM; echo $$ >> pids; exec sleep 600'"
    folder = project(panes=[*THREE[:2], {"name": "Stubborn", "cmd": stubborn}])
    session = launch(lattices, folder)
    (first,) = eventually(lambda: lines(folder / "pids"))
    tmux("kill-pane", "-t", panes(session, "pane_id")[1])
    lattices.sessions.restart(folder, "stubborn")
    eventually(lambda: len(lines(folder / "pids")) == 2)
    assert not Path("/proc", first).exists()
    assert panes(session) == ["edit", "Stubborn"]
    with fails_with("pane_not_found", "server"):
        lattices.sessions.restart(folder, "sever")
    with fails_with("no_command"):
        lattices.sessions.restart(folder, 0)


def test_restart_ends_a_command_that_took_its_shells_place(lattices):
    folder = project(panes=[{"name": "server", "cmd": "echo $$ >> pids; exec cat > typed"}])
    runs(session := launch(lattices, folder), "cat")
    lattices.sessions.restart(folder, "server")
    eventually(lambda: len(lines(folder / "pids")) == 2)
    runs(session, "cat")
    assert panes(session, "pane_pid") == lines(folder / "pids")[1:]


def test_restart_keeps_a_rare_shell_and_its_background_jobs(lattices):
    shell = shutil.copy("/bin/dash", Path.home() / "rare")
    (Path.home() / ".tmux.conf").write_text(f"set -g default-shell {shell}\n")
    folder = project(panes=[{"name": "server", "cmd": "sleep 600 & echo $$ $! >> pids"}])
    launch(lattices, folder)
    (first,) = eventually(lambda: lines(folder / "pids"))
    lattices.sessions.restart(folder, "server")
    eventually(lambda: len(lines(folder / "pids")) == 2)
    assert all(Path("/proc", pid).exists() for pid in first.split())


def test_sync_leaves_a_running_script_alone_and_cuts_half_typed_text(lattices):
    folder = project(
        panes=[
            {"name": "script", "cmd": "bash -c 'echo s >> s; read x; echo $x >> s'"},
            {"name": "once", "cmd": "echo o >> o"},
        ]
    )
    session = launch(lattices, folder)
    eventually(lambda: lines(folder / "s") and lines(folder / "o"))
    script, once = panes(session, "pane_id")
    tmux("send-keys", "-t", once, "touch oops ")
    eventually(lambda: "oops" in screen(once))
    lattices.sessions.sync(folder)
    eventually(lambda: lines(folder / "o") == ["o", "o"])
    tmux("send-keys", "-t", script, "mine", "Enter")
    eventually(lambda: lines(folder / "s") == ["s", "mine"])
    assert not (folder / "oops").exists()


def test_sync_types_nothing_into_a_pane_whose_command_is_suspended(lattices):
    folder = project(panes=[{"name": "agent", "cmd": "echo ran >> ran; cat"}])
    session = launch(lattices, folder)
    runs(session, "cat")
    tmux("send-keys", "-t", f"={session}:", "C-z")
    eventually(lambda: "Stopped" in screen(f"={session}:"))
    lattices.sessions.sync(folder)
    tmux("send-keys", "-t", f"={session}:", "echo done >> ran", "Enter")
    eventually(lambda: len(lines(folder / "ran")) > 1)
    assert lines(folder / "ran") == ["ran", "done"]


@pytest.mark.parametrize(("flags", "times"), [({}, 1), ({"prefill": True}, 1), ({"ensure": True, "prefill": True}, 2)])
def test_ensure_reruns_and_prefill_only_types(lattices, flags, times):
    folder = project(panes=[{"name": "a", "cmd": "echo ran >> ran"}], **flags)
    session = launch(lattices, folder)
    eventually(lambda: lines(folder / "ran"))
    launch(lattices, folder)
    if flags == {"prefill": True}:
        eventually(lambda: screen(f"={session}:").rstrip().endswith("echo ran >> ran"))
    tmux("send-keys", "-t", f"={session}:", "C-u", "echo done >> ran", "Enter")
    eventually(lambda: "done" in lines(folder / "ran"))
    assert lines(folder / "ran").count("ran") == times


def test_launch_opens_a_terminal_that_the_session_names(desktop, lattices):
    folder = project(panes=THREE, grid={"presets": {"mine": {"x": 0.5, "y": 0, "w": 0.25, "h": 0.5}}})
    launched = lattices.sessions.launch(folder)
    assert desktop.title_of(launched.wid) == f"[lattices:{launched.session}] edit"
    other = desktop.open_window()
    assert lattices.sessions.launch(folder).wid == launched.wid == desktop.focused != other.wid
    placed = lattices.windows.place(session=launched.session, placement="mine")
    assert Rect.of(placed.receipt.mutations[0].to) == Rect(960, 0, 480, 540)
    assert desktop.frame_of(launched.wid)[:2] == (960, 0)

    assert lattices.sessions.detach(launched.session).verified
    eventually(lambda: launched.wid not in desktop.wids)
    assert sessions() == [launched.session]


def test_a_terminal_that_keeps_its_title_is_found_through_tmux(openbox, lattices):
    lattices.settings.set("terminal", "xterm -T mine -xrm 'XTerm*allowTitleOps: false'")
    launched = lattices.sessions.launch(project(panes=THREE))
    assert openbox.title_of(launched.wid) == "mine"
    openbox.open_window()
    assert lattices.windows.get(session=launched.session).wid == launched.wid


def test_with_no_desktop_the_session_runs_unless_a_terminal_was_demanded(lattices):
    with fails_with("no_desktop"):
        lattices.sessions.launch(project(), attach=True)
    assert sessions() == []
    assert "No terminal was opened" in lattices.sessions.launch(project()).note
    assert len(sessions()) == 1


def test_start_attaches_the_terminal_it_runs_in(openbox, home):
    folder = project(panes=THREE)
    openbox.start("xterm", "-e", "sh", "-c", f"cd {folder} && exec {LATTICES} start", env=dict(os.environ))
    session = f"app-{hash_of(folder)}"
    eventually(lambda: tmux("list-clients", "-F", "#{client_session}") == [session])

    second = project("second")
    tmux("send-keys", "-t", f"={session}:", f"{LATTICES} start {second}", "Enter")
    eventually(lambda: tmux("list-clients", "-F", "#{client_session}") == [f"second-{hash_of(second)}"])


def test_panes_get_the_login_environment_not_the_first_clients(home):
    (home.parent / ".bash_profile").write_text("export FROM_LOGIN=yes")
    cli("daemon", "status", env={"CLAUDECODE": "1", "SECRET_KEY": "hunter2", "PATH": "/nowhere"})
    folder = project(panes=[{"cmd": "env > env.new; mv env.new env"}])
    cli("sessions", "launch", folder, "--no-attach")
    env = dict(line.partition("=")[::2] for line in eventually(lambda: lines(folder / "env")))
    assert env["FROM_LOGIN"] == "yes"
    assert "/usr/bin" in env["PATH"]
    assert not {"CLAUDECODE", "SECRET_KEY"} & env.keys()


def test_an_agent_launches_only_what_the_person_has_trusted(lattices, agent):
    folder = project(panes=THREE)
    for refused in (agent.sessions.launch, agent.sessions.sync, agent.sessions.restart):
        with fails_with("approval_required", "lattices projects trust"):
            refused(folder)
    with fails_with("person_only"):
        agent.projects.trust(folder)
    assert sessions() == []

    lattices.sessions.kill(launch(lattices, folder))
    agent.sessions.kill(launch(agent, folder))
    project(panes=[{"cmd": "touch changed"}])
    with fails_with("approval_required"):
        launch(agent, folder)
    (request,) = (
        each for asking in lattices.agents.list().agents for each in asking.requests if "touch changed" in each.summary
    )
    lattices.agents.approve(request.id)
    launch(agent, folder)
    eventually((folder / "changed").exists)


def test_a_detected_command_needs_trust_too(lattices, agent):
    folder = project()
    agent.sessions.kill(launch(agent, folder))
    (folder / "Makefile").write_text("dev:\n\ttrue\n")
    lattices.projects.trust(folder)
    (folder / "Makefile").write_text("dev:\n\ttouch changed\n")
    with fails_with("approval_required"):
        launch(agent, folder)


def test_an_agent_cannot_kill_the_persons_other_tmux_sessions(agent):
    tmux("new-session", "-d", "-s", "mine")
    with fails_with("person_only"):
        agent.sessions.kill("mine")
    assert sessions() == ["mine"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n "panes": [\n  {"name": "a"}\n  {"name": "b"}\n ]\n}', 4),
        ('{\n "panes": [\n  {"name": "a"},\n  {"name": "b",\n   "size": "wide"}\n ]\n}', 5),
        ('{\n\n "panes": {"name": "a"}}', 3),
        ('{"panes": [\n{"cmd": "a\\u0000b"}]}', 2),
        ("[" * 100_000, 1),
    ],
    ids=["syntax", "type", "shape", "control", "nesting"],
)
def test_a_broken_project_file_is_named_with_its_line(lattices, text, line):
    folder = project()
    (folder / ".lattices.json").write_text(text)
    with fails_with("invalid_config", f".lattices.json:{line}:"):
        launch(lattices, folder)
    assert sessions() == []


def test_a_missing_tmux_says_how_to_install_it(home):
    (home.parent / ".bash_profile").write_text("PATH=/nowhere")
    error = cli_json("sessions", "launch", project(), env={"PATH": "/nowhere"}, status=1)
    assert error["code"] == "missing_program"
    assert "install tmux" in error["hint"]
    assert "terminals" in cli_json("terminals", "list")


def test_init_writes_the_detected_panes_and_never_overwrites(home):
    folder = project()
    (folder / "package.json").write_text('{"scripts": {"start": "x", "dev": "y"}}')
    cli("init", cwd=folder)
    written = {"ensure": True, "panes": [{"name": "shell", "size": 60}, {"name": "server", "cmd": "npm run dev"}]}
    assert json.loads((folder / ".lattices.json").read_text()) == written
    (folder / "yarn.lock").touch()
    assert cli_json("init", cwd=folder, status=1)["code"] == "already_exists"
    assert json.loads((folder / ".lattices.json").read_text()) == written


def test_terminals_and_processes_link_to_panes_and_windows(openbox, lattices):
    folder = project(panes=[{"name": "edit"}, {"name": "server", "cmd": "seq 500; python3 -c 'input()'"}])
    launched = lattices.sessions.launch(folder)
    runs(launched.session, "bash", "python3")
    pane, shell = panes(launched.session, "pane_id")[1], int(panes(launched.session, "pane_pid")[1])

    (terminal,) = lattices.terminals.search(command="input()", cwd=str(folder)).terminals
    assert (terminal.tmux_pane_id, terminal.window_id, terminal.shell_pid) == (pane, launched.wid, shell)
    (python,) = lattices.processes.tree(shell).processes
    assert (python.command, python.cwd, python.window_id) == ("python3", str(folder), launched.wid)
    assert python in lattices.processes.list().processes
    assert lattices.terminals.capture(launched.session, "SERVER", lines=100).text.split() == list(
        map(str, range(401, 501))
    )
    assert lattices.terminals.capture(tty=terminal.tty, lines=1).text == "500"

    xterm = openbox.start("xterm", "-e", "sleep", "601")
    (plain,) = eventually(
        lambda: [each for each in lattices.terminals.search(command="sleep 601").terminals if each.window_id]
    )
    assert (plain.app, plain.tmux_session) == ("XTerm", None)
    assert openbox.numbers(plain.window_id, "_NET_WM_PID") == [xterm.pid]
    with fails_with("process_not_found"):
        lattices.processes.tree(2**30)
