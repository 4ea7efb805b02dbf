import json
import os
import shutil
import socket
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig.clients import cli, fails_with
from rig.repository import commit, git, repository
from rig.tmux import project, sessions, tmux
from rig.waiting import eventually

import lattices as sdk

SERVER = {"name": "server", "cmd": f"{sys.executable} -m http.server -b 127.0.0.1 $PORT"}
SETUP = {"copy": [".env", "local"], "setup": "echo $PORT $COMPOSE_PROJECT_NAME >> built; echo PORT=$PORT >> .env"}


@pytest.fixture
def shop(home):
    folder = repository(worktree=SETUP)
    (folder / ".env").write_text("KEY=1\n")
    (folder / "local").mkdir()
    (folder / "local" / "seed é.sql").write_text("rows")
    return folder


def launch(client, folder, branch):
    return client.sessions.launch(folder, attach=False, worktree=branch)


def branches(folder):
    lines = git(folder, "worktree", "list", "--porcelain").splitlines()
    return {each.removeprefix("branch refs/heads/") for each in lines if each.startswith("branch ")}


def test_five_at_once_each_get_their_files_their_set_up_and_a_port(shop, lattices):
    (shop / ".lattices.json").write_text(json.dumps({"panes": [SERVER], "worktree": SETUP}))
    names = ["fix/login", "fix-login", "a$(touch${IFS}x);'b", "größe", "fix/login"]
    with ThreadPoolExecutor(5) as pool:
        launched = list(pool.map(lambda name: launch(sdk.connect(), shop, name), names))
    assert branches(shop) == {"main", *names} and len({each.port for each in launched}) == len(sessions()) == 4
    eventually(lambda: all(each.ports for each in lattices.sessions.list().sessions))
    listed = {each.name: (each.branch, each.ports) for each in lattices.sessions.list().sessions}
    for name, each in zip(names, launched, strict=True):
        folder = Path(each.path)
        assert (git(folder, "branch", "--show-current"), [each.port]) == listed[each.session] == (name, [each.port])
        assert (folder / "local" / "seed é.sql").read_text() == "rows"
        (compose,) = tmux("show-environment", "-t", f"={each.session}", "COMPOSE_PROJECT_NAME")
        with urllib.request.urlopen(f"http://127.0.0.1:{each.port}/built") as built:
            assert built.read().decode() == f"{each.port} {compose.partition('=')[2]}\n"
    assert (shop / ".env").read_text() == "KEY=1\n"
    assert launch(lattices, shop, "größe").already_running


def test_it_adopts_a_worktree_tracks_a_remotes_branch_and_keeps_its_port(shop, lattices):
    git(shop, "worktree", "add", "-b", "old", own := shop.parent / "elsewhere")
    (own / ".env").write_text("MINE=1\n")
    adopted = launch(lattices, shop, "old")
    assert (adopted.path, (own / ".env").read_text()) == (str(own), f"MINE=1\nPORT={adopted.port}\n")
    with fails_with("worktree_dirty", ".env"):
        lattices.worktrees.remove("old", shop)
    lattices.sessions.kill(adopted.session)
    cli("daemon", "stop")
    cli("start", cwd=own)
    assert tmux("show-environment", "-t", f"={adopted.session}", "PORT") == [f"PORT={adopted.port}"]

    commit(own, {"site/app.js": "1"})
    git(shop.parent, "clone", shop, clone := shop.parent / "clone")
    cli("start", "--worktree", "old", cwd=clone)
    assert git(shop.parent / "clone.worktrees" / "old", "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/old"
    assert lattices.worktrees.create("part", own / "site").path == f"{shop}.worktrees/part/site"


def test_removal_refuses_until_nothing_would_be_lost(shop, lattices, agent):
    launched = launch(lattices, shop, "task")
    folder = Path(launched.path)
    for name in ("index.html", "new.txt", ".env", "local/seed é.sql"):
        before = (folder / name).read_text() if (folder / name).exists() else None
        (folder / name).write_text("work")
        with fails_with("worktree_dirty", name):
            agent.worktrees.remove("task", shop)
        assert (folder / name).read_text() == "work"
        (folder / name).write_text(before) if name == "index.html" else (folder / name).unlink()
    commit(folder, {"done.txt": "work"})
    with fails_with("worktree_unpushed", "Add done.txt"):
        lattices.worktrees.remove("task", shop)
    with fails_with("person_only"):
        agent.worktrees.remove("task", shop, force=True)
    assert sessions() == [launched.session]
    git(shop, "merge", "task")
    assert agent.worktrees.remove("task", shop).verified
    assert (folder.exists(), sessions(), git(shop, "branch", "--list", "task")) == (False, [], "task")

    untouched = Path(launch(lattices, shop, "task").path)
    assert (untouched / "built").exists() and "Removed" in cli("worktrees", "remove", "task", cwd=shop).stdout
    (Path(launch(lattices, shop, "task").path) / "new.txt").touch()
    assert lattices.worktrees.remove("task", shop, force=True).verified and branches(shop) == {"main"}


def test_removal_follows_no_link_to_the_originals(lattices):
    shop = repository(worktree={"copy": ["built/*.key"], "setup": "rm -r built; ln -s $LATTICES_PROJECT/built built"})
    (shop / "built").mkdir()
    (shop / "built/only.key").write_text("secret")
    lattices.worktrees.create("task", shop)
    assert lattices.worktrees.remove("task", shop).verified
    assert (shop / "built/only.key").read_text() == "secret"


def test_a_copy_that_was_edited_to_mend_the_set_up_is_work(lattices):
    shop = repository(worktree={"copy": [".env"], "setup": "grep MENDED .env"})
    (shop / ".env").write_text("KEY=1\n")
    with fails_with("setup_failed"):
        lattices.worktrees.create("task", shop)
    Path(f"{shop}.worktrees/task/.env").write_text("MENDED=1\n")
    lattices.worktrees.create("task", shop)
    with fails_with("worktree_dirty", ".env"):
        lattices.worktrees.remove("task", shop)


def test_removal_sees_what_git_status_does_not_and_refuses_before_it_ends_anything(shop, lattices):
    launched = launch(lattices, shop, "task")
    folder = Path(launched.path)

    def refused(code, about):
        with fails_with(code, about):
            lattices.worktrees.remove("task", shop)
        assert sessions() == [launched.session] and (folder / ".env").exists()

    for flag in ("skip-worktree", "assume-unchanged"):
        git(folder, "update-index", f"--{flag}", "index.html")
        (folder / "index.html").write_text("work")
        refused("worktree_dirty", "index.html")
        git(folder, "update-index", f"--no-{flag}", "index.html")
        git(folder, "checkout", "index.html")

    git(folder, "worktree", "add", "-b", "inner", inner := folder / "deep/built/inner")
    (inner / "draft").touch()
    refused("worktree_dirty", "deep/built/inner")
    (inner / "draft").unlink()
    git(folder, "clone", shop, clone := folder / "deep/built/clone")
    commit(clone, {"patch": "work"})
    refused("worktree_dirty", "deep/built/clone")
    git(clone, "push", "origin", "HEAD:patched")

    git(shop, "worktree", "lock", folder)
    refused("worktree_locked", "locked")
    git(shop, "worktree", "unlock", folder)
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", shop, "library")
    git(folder, "commit", "-m", "Add a library")
    git(shop, "merge", "task")
    refused("worktree_has_submodules", "submodules")


def test_files_whose_names_are_not_utf8_are_copied_and_their_work_is_seen(shop, lattices):
    name = os.fsdecode(b"caf\xe9")
    (shop / "local" / name).write_text("copied")
    (shop / name).write_text("tracked")
    git(shop, "add", name)
    git(shop, "commit", "-m", "Add one")
    folder = Path(lattices.worktrees.create("task", shop).path)
    git(folder, "update-index", "--assume-unchanged", name)
    (folder / name).write_text("work")
    with fails_with("worktree_dirty", "committed: caf\ufffd."):
        lattices.worktrees.remove("task", shop)
    (folder / name).write_text("tracked")
    assert lattices.worktrees.remove("task", shop).verified


def test_a_project_whose_folder_is_not_named_in_utf8_is_refused(shop, lattices, monkeypatch):
    shop.symlink_to(shop.rename(shop.with_name(os.fsdecode(b"caf\xe9"))))
    with fails_with("invalid_params", "not UTF-8"):
        lattices.worktrees.create("task", shop)
    monkeypatch.chdir(shop)
    with fails_with("invalid_params", "not UTF-8"):
        sdk.connect().sessions.launch(".", attach=False)


def test_a_failed_set_up_a_taken_port_and_a_deleted_folder_lose_nothing(lattices):
    shop = repository(worktree={"setup": "echo run >> built; cat $LATTICES_PROJECT/key"})
    with fails_with("setup_failed", "key: No such file"):
        launch(lattices, shop, "task")
    assert sessions() == [] and branches(shop) == {"main", "task"}
    (shop / "key").touch()
    made = lattices.worktrees.create("task", shop)
    assert Path(made.path, "built").read_text() == "run\nrun\n"
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with fails_with("port_taken", str(port)):
            lattices.worktrees.create("task", shop, port=port)
    assert lattices.worktrees.create("task", shop, port=port).port == port
    with socket.create_server(("127.0.0.1", port)), fails_with("port_taken", str(port)):
        launch(lattices, shop, "task")
    commit(Path(made.path), {"done.txt": "work"})
    shutil.rmtree(made.path)
    assert Path(launch(lattices, shop, "task").path, "done.txt").exists()
    assert Path(made.path, "built").read_text() == "run\n"


def test_an_agent_runs_only_the_set_up_and_panes_that_the_person_trusts(shop, lattices, agent):
    with fails_with("approval_required"):
        launch(agent, shop, "task")
    assert branches(shop) == {"main"}
    assert "echo $PORT" in lattices.agents.list().agents[0].requests[0].summary
    lattices.projects.trust(shop)
    launched = launch(agent, shop, "task")
    Path(launched.path, ".lattices.json").write_text('{"panes": [{"cmd": "touch ran"}]}')
    with fails_with("approval_required"):
        launch(agent, shop, "task")


def test_bad_input_names_its_cause(shop, lattices):
    refused = {"main": "branch_in_use", "a..b": "git_failed", "a b": "git_failed", "--force": "invalid_params"}
    for branch, code in refused.items():
        with fails_with(code):
            launch(lattices, shop, branch)
    with fails_with("not_a_repository"):
        launch(lattices, project("plain"), "task")
    with fails_with("worktree_not_found"):
        lattices.worktrees.remove("task", shop)
    for pattern in ("../secret", "/etc/passwd", "", "a**"):
        (shop / ".lattices.json").write_text(json.dumps({"worktree": {"copy": [pattern]}}))
        with fails_with("invalid_config", ".lattices.json:1"):
            launch(lattices, shop, "task")
    assert branches(shop) == {"main"}


def test_a_missing_git_is_named_with_its_package(shop, home):
    (home.parent / "bin").mkdir()
    (home.parent / "bin" / "tmux").symlink_to(shutil.which("tmux"))
    (home.parent / ".bash_profile").write_text(f"PATH={home.parent}/bin")
    os.environ["PATH"] = f"{home.parent}/bin"
    with sdk.connect() as client, fails_with("missing_program", "git is not installed"):
        launch(client, shop, "task")


def test_two_projects_of_one_repository_share_a_branchs_worktree_when_they_ask_at_once(home, lattices):
    commit(root := repository("mono"), {"api/main.txt": "", "site/main.txt": ""})
    lattices.daemon.status()
    asked = [(f"task-{number}", part) for number in range(3) for part in ("api", "site")]
    with ThreadPoolExecutor(len(asked)) as pool:
        made = list(pool.map(lambda each: sdk.connect().worktrees.create(each[0], root / each[1]).path, asked))
    assert made == [str(root.with_name("mono.worktrees") / branch / part) for branch, part in asked]
