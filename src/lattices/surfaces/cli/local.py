"""The commands that run in the caller's own process, and help and completion for all of them."""

import os
import sys
from typing import Any

import click
from click.shell_completion import get_completion_class

from lattices import __version__
from lattices.core.link import dial
from lattices.core.link.hello import chosen_host
from lattices.core.link.inert import inert_json
from lattices.core.link.line import decode, encode
from lattices.surfaces.cli import ABOUT_FLAGS, bar, doctor, forward, start
from lattices.surfaces.cli.calls import call, call_and_stay, stop_daemon
from lattices.surfaces.cli.tree import Group, VerbCommand, parse, tree
from lattices.surfaces.launchers import LAUNCHERS
from lattices.surfaces.mcp import command as mcp
from lattices.surfaces.setup.commands import setup, uninstall

_COMPLETE = "_LATTICES_COMPLETE"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes a shell complete these commands.

    \b
    bash: eval "$(lattices completion bash)"   in ~/.bashrc
    zsh:  eval "$(lattices completion zsh)"    in ~/.zshrc, after compinit
    fish: lattices completion fish | source    in ~/.config/fish/config.fish
    """
    script = get_completion_class(shell)
    assert script
    for name in ("lattices", "lats"):
        click.echo(script(tree(), {}, name, _COMPLETE).source())


def _stop_daemon(params: dict[str, Any], as_json: bool) -> None:
    """Start no daemon just to stop it, and return only when it has gone."""
    result = {"pid": None}
    if chosen_host():
        result = call("daemon.stop", params)
    elif params.get("all") or dial.running():
        result = stop_daemon(params)
    click.echo(encode(result).strip() if as_json else "Stopped." if result["pid"] else "The daemon is not running.")


def _print_events(params: dict[str, Any], as_json: bool) -> None:
    """Print each event as a line of JSON, until interrupted. A restart of the daemon ends it."""
    line, subscription = call_and_stay("events.subscribe", params)
    click.echo(f"Listening for {', '.join(subscription['events'])}.", err=True)
    while True:
        event = decode(line.receive())
        click.echo(inert_json(encode({"event": event["method"], "data": event["params"]}).decode()), nl=False)


_VERBS = {"daemon.stop": _stop_daemon, "events.subscribe": _print_events}
_WATCHED = ("pad.demo", "pad.show")


def _at_a_screen(words: list[str]) -> bool:
    return os.isatty(0) and os.isatty(1) and "--json" not in words


def whole_tree() -> click.Group:
    root = tree()
    for command in (completion, bar.bar, doctor.doctor, mcp.mcp, setup, uninstall, start.start, start.dev):
        root.add_command(command)
    action = root.commands["action"]
    assert isinstance(action, click.Group)
    action.add_command(mcp.mcp)
    action.short_help = ", ".join(action.commands)
    for name, about in LAUNCHERS.items():
        label = click.Option(["--label"], metavar="NAME", help="What you see it as. Every later word is the agent's.")
        root.add_command(click.Command(name, params=[label, click.Argument(["args"], nargs=-1)], help=about))
    return root


def run(words: list[str]) -> int:
    root = click.version_option(__version__, message="lattices %(version)s")(whole_tree())
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    try:
        if _COMPLETE in os.environ or not ABOUT_FLAGS.isdisjoint(words):
            return int(root.main(words, "lattices", _COMPLETE, standalone_mode=False) or 0)
        ctx = parse(words)
        if isinstance(ctx.command, VerbCommand) and (local := _VERBS.get(ctx.command.method["method"])):
            local(ctx.command.params_of(ctx), "--json" in words)
        elif isinstance(ctx.command, VerbCommand) and ctx.command.method["method"] in _WATCHED and _at_a_screen(words):
            from lattices.surfaces.cli.virtual_pad import play

            return play(ctx.command.method["method"], ctx.command.params_of(ctx))
        elif isinstance(ctx.command, VerbCommand | Group) or not ctx.command.callback:
            return forward(words)
        else:
            ctx.command.invoke(ctx)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        error.show(sys.stderr)
        return error.exit_code
    return 0
