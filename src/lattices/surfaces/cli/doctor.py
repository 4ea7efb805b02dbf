"""`lattices doctor`: what works on this machine, what does not, and the command that fixes it."""

import ctypes.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import click

from lattices.core.host import packages
from lattices.core.link import home
from lattices.core.link.errors import LatticesError
from lattices.surfaces.cli.calls import call

_DATA_FOLDERS = ("/usr/share", *os.environ.get("XDG_DATA_DIRS", "").split(":"))
_OLDEST_TMUX = (3, 2)


@dataclass
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    #: The fix for each package manager, where it is a package.
    fixes: dict[str, str] = field(default_factory=dict)


def _lacking(name: str, detail: str, *programs: str) -> Finding:
    return Finding(name, False, detail, packages.install_command(*programs), packages.install_commands(*programs))


def needs(name: str, purpose: str, *programs: str) -> Finding:
    """A feature that works when these programs are installed."""
    if absent := [each for each in programs if not shutil.which(each)]:
        return _lacking(name, f"{purpose}, but {', '.join(absent)} cannot be found", *absent)
    return Finding(name, True, purpose)


def _daemon() -> Finding:
    status = call("daemon.status", {})
    return Finding("daemon", True, f"version {status['version']}, process {status['pid']}, in {home.path()}")


def _fix() -> Finding:
    return Finding("fix", True, call("desktop.prepare", {})["done"] or "this desktop needs nothing installed")


def _desktop() -> Finding:
    try:
        snapshot = call("desktop.snapshot", {})
    except LatticesError as error:
        if error.code == "missing_program":
            return _lacking("desktop", error.message, "libxcb")
        if error.code == "no_desktop":
            return Finding("desktop", False, error.message, "lattices desktop open")
        raise
    if "place" not in snapshot["permissions"]:
        return Finding("desktop", False, f"{snapshot['backend']}, so windows cannot be moved", "openbox &")
    hidden = f", the hidden desktop {snapshot['desktop']}" if snapshot["desktop"] else ""
    sizes = " and ".join("{w}×{h}".format(**each["frame"]) for each in snapshot["displays"])
    return Finding("desktop", True, f"{snapshot['backend']}, {sizes}{hidden}")


def _sessions() -> Finding:
    if not shutil.which("tmux"):
        return needs("sessions", "project sessions", "tmux")
    version = subprocess.run(["tmux", "-V"], capture_output=True, text=True, check=False).stdout.strip()
    if (numbers := re.search(r"(\d+)\.(\d+)", version)) and tuple(map(int, numbers.groups())) < _OLDEST_TMUX:
        return _lacking("sessions", f"{version} is older than {'.'.join(map(str, _OLDEST_TMUX))}", "tmux")
    return Finding("sessions", True, version)


def _terminal() -> Finding:
    try:
        return Finding("terminal", True, " ".join(call("terminals.status", {})["emulator"]))
    except LatticesError as error:
        if "xterm" in error.hint:
            return _lacking("terminal", "no terminal emulator was found", "xterm")
        raise


def _hidden_desktops() -> Finding:
    return needs("hidden desktops", "apps out of sight", "Xvfb", "openbox", "dbus-daemon")


def _computer_use() -> Finding:
    if not any(Path(each, "dbus-1/services/org.a11y.Bus.service").exists() for each in _DATA_FOLDERS):
        return _lacking("computer use", "apps' accessibility trees cannot be read", "at-spi2-core")
    return needs("computer use", "accessibility trees and OCR", "tesseract")


def _watching() -> Finding:
    if shutil.which("X0tigervnc"):
        return needs("watching", "a hidden desktop shown live", "vncviewer")
    return needs("watching", "a hidden desktop shown live", "x0vncserver", "vncviewer")


def _recording() -> Finding:
    return needs("recording", "videos of windows and displays", "ffmpeg")


def _hosts() -> Finding:
    return needs("hosts", "other machines, with --host", "ssh")


def _browser() -> Finding:
    if found := call("browser.status", {}).get("executable"):
        return Finding("browser", True, found)
    return _lacking("browser", "no Chromium or Chrome was found, on PATH or in browser.executable", "chromium")


def _speaking() -> Finding:
    if not (programs := needs("speaking", "agents' speech", "espeak-ng", "pacat")).ok:
        return programs
    helper = call("voice.status", {})["helper"]
    speech = helper.get("status", helper)
    if problem := speech.get("problem"):
        return Finding("speaking", False, problem["message"], problem["hint"])
    voice = speech["preferredVoices"].get(speech["provider"], "the system's voice")
    return Finding("speaking", True, f"{voice}, on {speech['speaker']}")


def _listening() -> Finding:
    if not (programs := needs("listening", "spoken commands", "parec")).ok:
        return programs
    status = call("voice.status", {})
    if problem := status["helper"].get("problem") or status.get("problem"):
        return Finding("listening", False, problem["message"], problem["hint"])
    return Finding("listening", True, f"on {status['microphone']}")


def _drawing() -> Finding:
    if not all(map(ctypes.util.find_library, ("EGL", "xkbcommon-x11", "xcb-cursor", "xcb-icccm", "xcb-keysyms"))):
        return _lacking("drawing", "Blink lacks libraries that Qt needs", "Qt's X11 support")
    if os.environ.get("WAYLAND_DISPLAY") and not shutil.which("Xwayland"):
        return _lacking("drawing", "Blink's windows need XWayland", "Xwayland")
    return Finding("drawing", True, "the system has what Blink needs")


def _gateway() -> Finding:
    status = call("gateway.status", {})
    at = status.get("listening")
    state = f"listening on {at['address']}:{at['port']}" if at else "off"
    return Finding("gateway", True, f"{state}, with {status['paired']} paired")


def _hotkeys() -> Finding:
    listed = call("hotkeys.list", {})
    if not listed["active"]:
        return Finding("hotkeys", True, listed["warning"])
    held = [each for each in listed["hotkeys"] if each["state"] == "held"]
    return Finding("hotkeys", True, f"{len(held)} of {len(listed['hotkeys'])} held; `lattices hotkeys list` has them")


def _helpers() -> Finding:
    helpers = call("helpers.list", {})["helpers"]
    if absent := [each["name"] for each in helpers if not each["installed"]]:
        fix = " && ".join(f"lattices helpers install {name}" for name in absent)
        return Finding("helpers", False, f"not installed: {', '.join(absent)}", fix)
    return Finding("helpers", True, ", ".join(f"{each['name']} ({each['serves']})" for each in helpers))


def _settings() -> Finding:
    changed = [each["name"] for each in call("settings.list", {})["settings"] if each["value"] != each["default"]]
    return Finding("settings", True, f"changed: {', '.join(changed)}" if changed else "all at their defaults")


def _agents() -> Finding:
    if found := shutil.which("lattices"):
        return Finding("agents", True, f"they can start {found}")
    folder = os.path.dirname(os.path.abspath(sys.argv[0]))
    fix = f"echo 'export PATH=\"{folder}:$PATH\"' >> ~/.profile"
    return Finding("agents", False, "`lattices` is not on PATH, so an agent's config cannot name it", fix)


def _setup() -> Finding:
    from lattices.surfaces.setup import places
    from lattices.surfaces.setup.ledger import Ledger

    ledger, wanted = Ledger(), places.wanted()
    if due := [part for part in wanted if ledger.state(part) == "due"]:
        return Finding(
            "setup", False, f"{len(due)} of {len(wanted)} parts are missing or out of date", "lattices setup"
        )
    return Finding("setup", True, "your agents have the tools and the skill" if wanted else "no agent is installed")


def _pad() -> Finding:
    status, warnings = call("pad.status", {}), call("pad.profiles", {}).get("warnings")
    midi = status.get("midi", {})
    if problem := midi.get("problem") or status.get("soundProblem"):
        return Finding("pad", False, problem, "lattices pad devices" if midi.get("problem") else "pactl info")
    if warnings:
        return Finding("pad", False, warnings[0], "lattices pad profiles")
    return Finding("pad", True, midi.get("profile") or "no MIDI pad is in use; `lattices pad connect` takes one")


_CHECKS: list[Callable[[], Finding]] = [
    _desktop,
    _sessions,
    _terminal,
    _hidden_desktops,
    _computer_use,
    _browser,
    _watching,
    _recording,
    _hosts,
    _speaking,
    _listening,
    _drawing,
    _pad,
    _gateway,
    _hotkeys,
    _helpers,
    _settings,
    _agents,
    _setup,
]


def _examine(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except LatticesError as error:
        return Finding(check.__name__.strip("_").replace("_", " "), False, error.message, error.hint)


@click.command()
@click.option(
    "--json", "as_json", is_flag=True, help="Print the findings as JSON, with the fix for apt, dnf and pacman."
)
@click.option("--fix", is_flag=True, help="First install what this desktop needs, such as GNOME's extension.")
def doctor(as_json: bool, fix: bool) -> None:
    """See what works on this machine, and how to fix what does not.

    It exits with 1 only when the daemon cannot run: everything else is one feature among others.
    """
    findings = [_examine(check) for check in (_daemon, *[_fix] * fix, *_CHECKS)]
    if as_json:
        click.echo(json.dumps({"checks": list(map(asdict, findings))}, ensure_ascii=False))
    else:
        width = max(len(each.name) for each in findings)
        for each in findings:
            mark = click.style("✓", fg="green") if each.ok else click.style("✗", fg="red")
            click.echo(f"{mark} {each.name:<{width}}  {each.detail}")
            if each.fix:
                click.echo(f"  {'':<{width}}  {click.style(each.fix, bold=True)}")
    if not findings[0].ok:
        raise click.exceptions.Exit(1)
