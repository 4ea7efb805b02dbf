"""The commands that run a project in this terminal."""

import os

import click

from lattices.core.link.inert import inert
from lattices.surfaces.cli.calls import call


@click.command()
@click.argument("path", default=".", type=click.Path(file_okay=False))
@click.option("--worktree", metavar="BRANCH", help="Work in this branch's git worktree, made if need be.")
def start(path: str, worktree: str | None) -> None:
    """Launch a project's session and attach to it here."""
    launched = call("sessions.launch", {"path": path, "attach": False, "worktree": worktree})
    session, command = launched["session"], launched["attachCommand"]
    if not (os.isatty(0) and os.isatty(1)):
        click.echo(f"{session} is running. This is no terminal, so nothing was attached.")
        return
    # Inside that same tmux server, attaching would nest it in itself.
    if os.environ.get("TMUX", "").rsplit(",", 2)[0] in command:
        command = ["switch-client" if word == "attach-session" else word for word in command]
    else:
        os.environ.pop("TMUX", None)
    os.execv(command[0], command)


@click.command()
@click.argument("path", default=".", type=click.Path(file_okay=False))
def dev(path: str) -> None:
    """Run a project's dev command here, without tmux."""
    found = call("projects.devCommand", {"path": path})
    click.echo(f"$ {inert(found['command'])}", err=True)
    os.chdir(found["path"])
    os.execvp("sh", ["sh", "-c", found["command"]])
