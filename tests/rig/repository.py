"""Real git repositories in the test's HOME."""

import subprocess

from rig.tmux import project


def git(folder, *words):
    who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(["git", *who, "-C", folder, *map(str, words)], capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "--", *files)
    git(folder, "commit", "-m", f"Add {', '.join(files)}")


def repository(name="shop", **file):
    """One commit on main. Its .lattices.json, if any field is given, is not tracked."""
    folder = project(name, **file)
    git(folder, "init", "-b", "main")
    commit(folder, {"index.html": "<h1>Shop</h1>", ".gitignore": ".env\nbuilt\n"})
    return folder
