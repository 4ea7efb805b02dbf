"""Setting up and uninstalling. Each shows its plan, asks, and carries on past a file that it must leave alone."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click

from lattices.core.host import xdg
from lattices.core.link import home
from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import agent_in_environment
from lattices.surfaces.cli.calls import call, stop_daemon
from lattices.surfaces.setup import places
from lattices.surfaces.setup.ledger import Ledger, Part

_HOST_UNIT = "lattices-host.service"


class _Problems:
    def __init__(self) -> None:
        self._told: set[str] = set()

    @contextlib.contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except (LatticesError, OSError) as error:
            if str(error) not in self._told:
                click.echo(f"{click.style('✗', fg='red')} {error}", err=True)
            self._told.add(str(error))

    def finish(self, message: str) -> None:
        if self._told:
            click.echo("Not everything could be done: see the lines marked ✗.", err=True)
            raise click.exceptions.Exit(1)
        click.echo(message)


def _require_person(command: str) -> None:
    if agent := agent_in_environment():
        message = f"Only the person may run `lattices {command}`, and this is the agent {agent}."
        raise LatticesError("person_only", message, "Ask them to run it in a terminal of their own.")


def _short(path: Path) -> str:
    within = path.is_relative_to(Path.home())
    return click.format_filename("~" / path.relative_to(Path.home()) if within else path)


def _show(sign: str, part: Part, note: str = "") -> None:
    click.echo(f"{click.style(sign, bold=True)} {part.about:<30} {_short(part.path)}{note}")


def _consent(yes: bool, dry_run: bool) -> None:
    if dry_run:
        raise click.exceptions.Exit(0)
    with contextlib.suppress(click.Abort):
        if yes or click.confirm("Go ahead?"):
            return
    raise LatticesError("cancelled", "Nothing was changed.", "Answer y, or pass --yes.")


def setup(yes: bool, dry_run: bool) -> None:
    _require_person("setup")
    ledger, problems, due = Ledger(), _Problems(), []
    if not (wanted := places.wanted()):
        raise LatticesError(
            "missing_program", "Found no Codex, Claude Code or Kimi.", "Install one, and run this again."
        )
    for part in wanted:
        with problems.noted():
            if (state := ledger.state(part)) == "due":
                due.append(part)
                _show("+", part)
            else:
                _show("=", part, " (in place)" if state == "done" else " (your own, which stays)")
    if due:
        _consent(yes, dry_run)
    for part in due:
        with problems.noted():
            if ledger.state(part) == "due":
                ledger.put(part)
    done = "Done. It applies to terminals and agents that you start from now on; `lattices uninstall` takes it back."
    problems.finish(done if due else "Nothing to change.")


def _host_unit() -> list[Path]:
    """The unit of docs/remote.md, and the links that enable it."""
    units = xdg.config_folder(os.environ) / "systemd/user"
    return [*units.glob(f"*.wants/{_HOST_UNIT}"), *filter(os.path.lexists, [units / _HOST_UNIT])]


def _systemctl(*words: str) -> None:
    if Path(os.environ.get("XDG_RUNTIME_DIR", "/"), "systemd/private").exists():
        subprocess.run(["systemctl", "--user", *words], capture_output=True, check=False)


def _leave_the_desktop(problems: _Problems) -> None:
    with problems.noted():
        if units := _host_unit():
            _systemctl("stop", _HOST_UNIT)
        for path in units:
            path.unlink()
    with contextlib.suppress(LatticesError):  # with no desktop it fails, having forgotten that the UI was started
        call("ui.quit", {})
    for method, params in (
        ("ui.autostart", {"enabled": False}),
        ("settings.reset", {"name": "hotkeys.mode"}),
        ("desktop.prepare", {"remove": True}),
    ):
        with problems.noted():
            call(method, params)
    with problems.noted():
        stop_daemon({"all": True})
        _systemctl("daemon-reload")


def uninstall(yes: bool, dry_run: bool) -> None:
    _require_person("uninstall")
    ledger, problems, held, gone = Ledger(), _Problems(), [], []
    for part in {each.path: each for each in (*places.possible(), *ledger.parts())}.values():
        with problems.noted():
            if ledger.holds(part):
                held.append(part)
                _show("-", part)
            else:
                gone.append(part)
    for path in _host_unit():
        _show("-", Part("The host's unit", path, "file"))
    click.echo("- The start at login, the hotkeys, GNOME's extension and KWin's permit, where installed")
    click.echo("- The daemon, its helpers and the gateway stop. Hidden desktops close, with their apps")
    _consent(yes, dry_run)
    for part in held:
        with problems.noted():
            if ledger.holds(part):
                ledger.take(part)
            gone.append(part)
    with problems.noted():
        ledger.forget(gone)
    _leave_the_desktop(problems)
    kept = _short(Path(home.path()))
    problems.finish(
        f"Done. Your worktrees and tmux sessions stay, and so do your notes and settings in {kept}.\n"
        "To remove the program too: uv tool uninstall lattices-workspace"
    )
