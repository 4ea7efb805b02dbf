"""The flags of `lattices mcp`. With none, the server starts without loading this."""

import json
import os
import shlex
import shutil
import sys

import click

from lattices.core.api.spelling import suggest
from lattices.core.link import home
from lattices.core.link.hello import chosen_host
from lattices.surfaces.mcp import toolsets
from lattices.surfaces.mcp.server import serve


def _chosen(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    chosen, known = list(dict.fromkeys(name.strip() for name in text.split(","))), toolsets.names()
    for name in chosen:
        if name not in known:
            raise click.BadParameter(f"No toolset {name!r}. " + suggest(name, known, f"They are: {', '.join(known)}."))
    return chosen


def _config(harness: str, args: list[str]) -> tuple[str, str]:
    """The snippet, and where it goes. It names the command, never a path, so it survives a reinstall."""
    env = {"LATTICES_HOME": home.path()} if os.environ.get("LATTICES_HOME") else {}
    if harness == "codex":
        lines = ["[mcp_servers.lattices]", 'command = "lattices"', f"args = {json.dumps(args)}"]
        lines += [f"env = {{ {name} = {json.dumps(value, ensure_ascii=False)} }}" for name, value in env.items()]
        return "\n".join(lines), "Add this to ~/.codex/config.toml."
    server = {"command": "lattices", "args": args} | ({"env": env} if env else {})
    snippet = json.dumps({"mcpServers": {"lattices": server}}, indent=2)
    if harness == "kimi":
        return snippet, "Add this to Kimi's mcp.json."
    add = ["claude", "mcp", "add", "lattices", "-s", "user", *(f"--env={name}={value}" for name, value in env.items())]
    return snippet, f"Add this to .mcp.json, or run: {shlex.join([*add, '--', 'lattices', *args])}"


@click.command()
@click.option(
    "--toolsets", "chosen", metavar="A,B", callback=_chosen, help="Serve only these domains, with all their tools."
)
@click.option("--all-tools", is_flag=True, help="Also list the rare verbs, which api_call otherwise reaches.")
@click.option("--host", metavar="NAME", expose_value=False, help="Serve the desktop of this other machine.")
@click.option("--list", "listing", is_flag=True, help="Print the toolsets and their tools.")
@click.option(
    "--print-config", "harness", type=click.Choice(["claude", "codex", "kimi"]), help="Print an agent's config."
)
def mcp(chosen: list[str] | None, all_tools: bool, listing: bool, harness: str | None) -> None:
    """Serve the API to an agent over MCP, on standard input and output."""
    if harness:
        args = ["mcp", *(["--toolsets", ",".join(chosen)] if chosen else []), *(["--all-tools"] if all_tools else [])]
        args += ["--host", host] if (host := chosen_host()) else []
        snippet, where = _config(harness, args)
        click.echo(snippet)
        click.echo(where, err=True)
        if not shutil.which("lattices"):
            click.echo(f"`lattices` is not on PATH: add it, or write {os.path.abspath(sys.argv[0])} instead.", err=True)
    elif listing:
        for name in chosen or toolsets.names():
            if tools := toolsets.tools(name, rare=all_tools or chosen is not None):
                click.echo(f"{name:<12} {' '.join(tool['name'] for tool in tools)}")
    else:
        serve(chosen, all_tools)
