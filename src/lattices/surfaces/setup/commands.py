"""The two commands. Their work is imported when it is needed, since every `--help` and completion loads this."""

import click

_yes = click.option("--yes", "-y", is_flag=True, help="Do it without asking.")
_dry_run = click.option("--dry-run", is_flag=True, help="Only show what would change.")


@click.command()
@_yes
@_dry_run
def setup(yes: bool, dry_run: bool) -> None:
    """Connect Codex, Claude Code and Kimi to Lattices, in one step.

    Each gets the MCP server and the skill, and plain claude and codex run under Lattices. It shows what it will
    change, and asks. The rest of each file stays as it is.
    """
    from lattices.surfaces.setup import dialogue

    dialogue.setup(yes, dry_run)


@click.command()
@_yes
@_dry_run
def uninstall(yes: bool, dry_run: bool) -> None:
    """Take back all that Lattices has installed, and stop its processes.

    It shows what it will change, and asks. Notes and worktrees stay. Afterwards, remove the package as you
    installed it.
    """
    from lattices.surfaces.setup import dialogue

    dialogue.uninstall(yes, dry_run)
