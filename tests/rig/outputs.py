"""Readers of what other programs and the kernel put out, for `rig/parsers.py`.

Where the program is quick to run, it is the real one that gets the odd bytes, as names. The reader must then be right.
The files in samples/ were recorded from sway 1.7.
"""

import asyncio
import contextlib
import os
import socket
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from mido.backends.rtmidi import Input
from PIL import Image, ImageDraw, ImageFont

from lattices.core.desktop import backends, i3
from lattices.core.desktop.atspi import apps
from lattices.core.desktop.hidden import logout
from lattices.core.desktop.hyprland import state
from lattices.core.desktop.ocr.reader import Reader
from lattices.core.desktop.sway import tree
from lattices.core.desktop.wayland import lock, pacing
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.outputs import Outputs
from lattices.core.domains.review.changes import changes_in
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.worktrees.git import Repository, branch_at
from lattices.core.pad.fingers import Fingers
from lattices.core.pad.midi.messages import Struck
from rig.hyprland_stand_in import StandIn

_SAMPLES = Path(__file__).with_name("samples")
_WORKSPACES = (
    b'[{"id":94351816436880,"num":1,"name":"1: web","visible":true,"focused":true,'
    b'"rect":{"x":0,"y":0,"width":1920,"height":1080},"output":"screen","urgent":false}]'
)


def _wayland(content):
    """The answers to three round trips, after which the compositor hangs up."""

    async def read():
        ours, theirs = socket.socketpair()
        connection, loop, failures = Connection(ours), asyncio.get_running_loop(), []
        loop.set_exception_handler(lambda _, context: failures.append(context["exception"]))
        answers = _round_trips(content)

        def answer():
            with contextlib.suppress(OSError, IndexError):
                theirs.recv(1 << 16)
                theirs.sendall(answers.pop(0))

        loop.add_reader(theirs, answer)
        asking = asyncio.create_task(_frames(connection))
        for _ in range(50):  # turns of the loop, of which a round trip takes four
            await asyncio.sleep(0)
        loop.remove_reader(theirs)
        theirs.close()
        await asyncio.wait([asking])
        connection.close()
        for each in failures:
            raise each
        return asking.result()

    return asyncio.run(read())


def _round_trips(content):
    """Each ends with wl_display.delete_id, of its callback."""
    end = struct.pack("=II", 1, 12 << 16 | 1)
    answers = []
    while content:
        length = content.find(end) + 12 if end in content else len(content)
        answers.append(content[:length])
        content = content[length:]
    return answers


async def _frames(connection):
    await connection.roundtrip()
    return [each.frame for each in await Outputs(connection).now()]


def _i3_workspaces(content):
    async def request(kind):
        return content

    return asyncio.run(i3.Ipc.visible_workspaces(SimpleNamespace(request=request)))


def _hyprland_sample():
    with tempfile.TemporaryDirectory() as folder:
        hyprland = StandIn(Path(folder), lua=False)
        hyprland.open_window("one")
        hyprland.open_window("two é", "name:spare", floating=True)
        hyprland.close()
    return hyprland._answer(state.QUESTION).encode()


def _shown(scene):
    return scene.windows, scene.displays, scene.spaces


@cache
def _tesseract():
    return Reader("eng"), ImageFont.truetype("DejaVuSans.ttf", 14)


def _screen_text(content):
    reader, font = _tesseract()
    picture = Image.new("L", (300, 60), 255)
    text = "\n".join(content.decode(errors="replace")[:100].splitlines())  # Pillow lays out no other line end
    ImageDraw.Draw(picture).text((0, 0), text, 0, font)
    lines = reader.read(np.asarray(picture))
    assert all(text.strip() and "\n" not in text for line in lines for text, _ in line.words)
    return [(each.text, each.box) for each in lines]


def _file_name(content):
    return os.fsdecode(content.translate(None, b"\0/")[:100].lstrip(b".") or b"x")


def _git(content):
    """As the name of a file, a nested repository, a worktree and a branch, and as a commit's subject."""
    name = _file_name(content)
    text = os.fsencode(name).decode(errors="ignore")
    branch = "b" + "".join(each for each in text if each > " " and each not in "\x7f~^:?*[\\.@")
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(folder, *words):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        subprocess.run(
            ["git", *who, "--literal-pathspecs", "-C", folder, *words], env=env, check=True, stdout=subprocess.DEVNULL
        )

    async def read(main):
        git(main, "init", "-qb", "main")
        git(main, "commit", "--allow-empty", "-m", "Begin")
        git(main, "branch", branch)
        root = await (await Repository.around(main, env)).add(branch, main)
        repository = await Repository.around(root, env)
        checkout = repository.of(branch)
        assert ([each.root for each in repository.checkouts], branch_at(root)) == ([main, root], branch)

        (file := root / f"f{name}").write_text("one\n")
        assert await repository.uncommitted(checkout) == [file.name]
        git(root, "add", ".")
        git(root, "commit", "-m", f"Add {text}.")
        changes, commits = await changes_in(root, env, diffs=True), await repository.unpushed(checkout)
        assert len(changes.files) == len(commits) == 1

        git(root, "update-index", "--assume-unchanged", file.name)
        file.write_text("work\n")
        (main / ".git/info/exclude").write_text("n*\n")
        git(root, "init", "-q", f"n{name}")
        (root / f"n{name}/draft").touch()
        assert await repository.out_of_sight(checkout) == [file.name, f"n{name}/"]
        assert not await repository.has_submodules(checkout)
        return changes, commits

    with tempfile.TemporaryDirectory() as folder:
        (main := Path(folder, f"m{text}")).mkdir()
        return asyncio.run(read(main))


def _process(content):
    """As a program's name, folder, argument and variable."""
    name, word = _file_name(content), content.replace(b"\0", b"")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, name)).mkdir()
        (folder / name).symlink_to("/bin/sh")
        argv, pipes = [name, "-c", "echo; read line", word], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(argv, executable=folder / name, cwd=folder, env={"A": word}, **pipes) as child:
            child.stdout.readline()
            process, leaving = Process.read(child.pid), logout._Process.read(child.pid)
            assert (process.ppid, process.group) == (os.getpid(), os.getpgrp())
            assert (leaving.parent, leaving.session) == (os.getpid(), os.getsid(0))
            assert process.variable("A") == word.decode(errors="replace")
            if name.isprintable() and " " not in name and name[0] != "-":
                assert process.command == name
            assert not (apps._is_sandboxed(child.pid) or leaving.is_lattices or leaving.carries(folder))
            pacing.Worker(child.pid).has_run(), lock._name_of(child.pid)
            return process.command, process.argv, process.cwd, backends.name_of(child.pid)


def _midi(content):
    """RtMidi hands over a status byte with whatever followed it, and JACK passes on any bytes at all."""
    fingers, struck = Fingers(), []

    def heard(message):
        if address := fingers.press_in(message.bytes(), len(struck)):
            assert address.status >> 4 in (0x9, 0xB) and address.number < 128
            struck.append(Struck(*address, 0))

    for message in content.split(b" "):
        Input._callback_wrapper(SimpleNamespace(_callback=heard), (list(message), 0), None)
    return struck


_NAMES = [each.encode() for each in ("a) R 1 (b", "редактор-заметок", "-fix it's\n\nHEAD 1")]
#: A reader with the other fields of a `Parser`.
OUTPUTS = {
    "wayland events": (_wayland, [(_SAMPLES / "wayland-outputs.bin").read_bytes()], 1 << 16),
    "sway tree": (lambda content: _shown(tree.scene_of(content, "s")), [(_SAMPLES / "sway-tree.json").read_bytes()]),
    "i3 workspaces": (_i3_workspaces, [_WORKSPACES]),
    "hyprland state": (lambda content: _shown(state.scene_of(content, "s")[0]), [_hyprland_sample()]),
    "tesseract": (_screen_text, [b"Order 12 saved\nOK\tCancel", b"x"], 100),
    "git": (_git, _NAMES, 100, 0.1),
    "process": (_process, _NAMES, 100_000),
    "midi": (_midi, [b"\x90\x0b\x7f \x80\x0b\x00 \xb0[\x7f \xb0[\x00 \xa0\x0b\x05 \xf8 \xf0\x00)\x02\xf7"], 1 << 16),
}
