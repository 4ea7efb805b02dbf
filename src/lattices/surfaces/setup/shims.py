"""The scripts that make plain `claude`, `codex` and `kimi` known to Lattices, and the lines that put them on PATH."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from lattices.core.host import xdg
from lattices.core.link import home
from lattices.surfaces.launchers import LAUNCHERS, SHIMS
from lattices.surfaces.setup.formats import MARK
from lattices.surfaces.setup.ledger import Part

#: First words that start no agent in this terminal. One that is missing here still works, by way of the launcher.
_MANAGEMENT = {
    "claude": "accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp plugin "
    "plugins purge respawn rm setup-token stop ultrareview update upgrade -v",
    "codex": "agents app-server apply archive completion debug delete doctor exec-server features help login logout "
    "mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox unarchive update -V",
}
_OPENING = """\
#!/bin/sh
# Runs {name} under Lattices, or by itself if Lattices is gone. {mark}.
_rest=$PATH: _kept=
while [ -n "$_rest" ]; do
    _folder=${{_rest%%:*}} _rest=${{_rest#*:}}
    [ "$_folder/{name}" -ef "$0" ] || _kept=$_kept:$_folder
done
PATH=${{_kept#:}}
"""
#: For an agent with no launcher. Nothing else tells the commands that it runs from the person's.
_MARKING = """\
export LATTICES_AGENT="${{LATTICES_AGENT:-{name}:$$}}"
exec {name} "$@"
"""
_LAUNCHING = """\
case $1 in {management}) exec {name} "$@" ;; esac
if [ -z "$LATTICES_PLAIN$LATTICES_LEASE" ] && [ -x {script} ] && [ -x {python} ] && [ -d {package} ]; then
    {moved}exec {script} {name} -- "$@"
fi
exec {name} "$@"
"""


def script() -> Path:
    """This installation's `lattices`, though it was run as `lats` or through a link."""
    return Path(sys.argv[0]).resolve().with_name("lattices")


def shim(name: str) -> Part:
    paths = {"script": script(), "python": sys.executable, "package": Path(__file__).parent}
    moved = f'[ -n "$LATTICES_HOME" ] || export LATTICES_HOME={shlex.quote(home.path())}\n    '
    text = (_OPENING + (_LAUNCHING if name in LAUNCHERS else _MARKING)).format(
        name=name,
        mark=MARK,
        management="|".join([*_MANAGEMENT.get(name, "").split(), "--version", "-h", "--help"]),
        moved=moved if os.environ.get("LATTICES_HOME") else "",
        **{key: shlex.quote(str(path)) for key, path in paths.items()},
    )
    return Part(f"Plain `{name}` under Lattices", Path(home.path(SHIMS, name)), "file", text, 0o755)


def path_lines() -> Iterator[Part]:
    """A line for the person's shell, and for each other that they have set up.

    Bash gets two: a login file commonly reads .bashrc and then puts ~/.local/bin, with the real `claude`, first.
    """
    user, folder = Path.home(), Path(home.path(SHIMS))
    within = folder.is_relative_to(user)
    word = f'"$HOME"/{shlex.quote(str(folder.relative_to(user)))}' if within else shlex.quote(str(folder))
    posix = f'[ "${{PATH%%:*}}" = {word} ] || export PATH={word}:"$PATH"'
    logins = (user / name for name in (".bash_profile", ".bash_login"))
    own = Path(os.environ.get("SHELL", "")).name
    files = [
        ("bash", user / ".bashrc", posix),
        (own if own not in ("zsh", "fish") else "sh", next(filter(Path.exists, logins), user / ".profile"), posix),
        ("zsh", Path(os.environ.get("ZDOTDIR") or user, ".zshrc"), posix),
        (
            "fish",
            xdg.config_folder(os.environ) / "fish/config.fish",
            f'test "$PATH[1]" = {word}; or set -gx PATH {word} $PATH',
        ),
    ]
    for shell, path, line in files:
        if shell == own or path.exists():
            yield Part("A line that puts them on PATH", path, "shell", line, 0o644)
