"""The outside work that a verb cannot avoid, done with no Lattices in the same world. Each returns its seconds."""

import os
import socket
import ssl
import subprocess
import sys
import time

from PIL import Image
from rig.desktop import Desktop
from rig.repository import git
from rig.tmux import tmux
from rig.waiting import eventually


def _timed(act, *arguments):
    start = time.perf_counter()
    act(*arguments)
    return time.perf_counter() - start


def _run(*argv):
    return _timed(lambda: subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=True))


def panes(world):
    return _timed(tmux, "list-panes", "-a", "-F", "#{pane_pid} #{pane_current_command} #{pane_current_path}")


def ps(world):
    return _run("ps", "-eo", "pid,ppid,pgid,tty,comm")


def session(world):
    took = _timed(tmux, "new-session", "-d", "-s", "bare", ";", "split-window", "-t", "=bare:")
    tmux("kill-session", "-t", "=bare")
    return took


def _moving(world, wids):
    shift = int(world.fresh(""))
    for number, wid in enumerate(wids):
        world.x.window(wid).configure(x=9 * number + shift % 2, y=5 * number, width=500 - shift % 2 * 200, height=400)
    world.x.tell(wids[-1], "_NET_ACTIVE_WINDOW", 2)


def move(world):
    return _timed(_moving, world, world.x.wids[:1])


def move_all(world):
    return _timed(_moving, world, world.x.wids)


def space(world):
    took = _timed(world.x.switch_to_space, 1)
    world.x.switch_to_space(0)
    return took


def xterm(world):
    before = set(world.x.wids)
    took = _timed(lambda: world.x.start("xterm", "-e", "cat") and eventually(lambda: set(world.x.wids) - before))
    world.x.processes[-1].terminate()
    eventually(lambda: set(world.x.wids) == before)
    return took


def xvfb(world):
    """With a window manager."""
    started = []
    took = _timed(lambda: started.append(Desktop(world.user, size="800x600")))
    started[0].close()
    return took


def file(world):
    """Replaced so that a power cut loses nothing."""

    def replace():
        (draft := world.user / "bare.draft").write_text("{}")
        for path in (draft, world.user):
            os.fsync(descriptor := os.open(path, os.O_RDONLY))
            os.close(descriptor)
        draft.rename(world.user / "bare.json")

    replace()
    return _timed(replace)


def python(world):
    """The start of any helper process."""
    return _run(sys.executable, "-c", "import asyncio, msgspec")


def worktree(world):
    took = _timed(git, world.shop, "worktree", "add", "-b", world.fresh("bare"), world.user / "bare")
    return took + _timed(git, world.shop, "worktree", "remove", world.user / "bare")


def diff(world):
    return sum(_timed(git, world.started.path, *each) for each in (("status",), ("merge-base", "@", "main"), ("diff",)))


def ffmpeg(world):
    return _run("ffmpeg", "-y", "-i", world.picture, "-c:v", "libx264", world.user / "bare.mp4")


def tesseract(world):
    return _run("tesseract", world.picture, "-")


def pictures(world):
    """Decoding those of a run."""
    paths = [each.path for each in world.person.artifacts.list(world.run_id).artifacts]
    return _timed(lambda: [Image.open(each).load() for each in paths])


def ssh(world):
    return _run("ssh", "-F", world.user / "ssh/config", "box", "true")


def tls(world):
    """A connection to the gateway."""
    at = world.gateway.start(address="127.0.0.1", port=0).listening
    context = ssl._create_unverified_context()
    return _timed(lambda: context.wrap_socket(socket.create_connection((at.address, at.port))).close())


def login(world):
    """Learning the user's environment, as a new daemon must."""
    return _run("bash", "-l", "-c", "env")


def tree(world):
    """The app lists its elements."""
    asking = ("gdbus", "call", "--dest", "org.a11y.Bus", "--session", "-o", "/org/a11y/bus", "-m")
    on_bus = ("gdbus", "call", "--address", world.x.run(*asking, "org.a11y.Bus.GetAddress").split("'")[1], "--dest")
    root = ("-o", "/org/a11y/atspi/accessible/root", "-m", "org.a11y.atspi.Accessible.GetChildren")
    app = world.x.run(*on_bus, "org.a11y.atspi.Registry", *root).split("'")[1]
    return _run(*on_bus, app, "-o", "/org/a11y/atspi/cache", "-m", "org.a11y.atspi.Cache.GetItems")


def text(world):
    """Chromium gives the page's text."""
    world.person.browser.open(world.url)
    return _timed(world.person.browser.evaluate, "said.textContent = 'New'; document.body.innerText.length")


def pactl(world):
    return _run("pactl", "info")


def frame(world):
    """What a page or a window must paint takes up to one."""
    return 1 / 60


def layout(world):
    """Chromium lays the page out and paints it."""
    relayout = (
        "document.body.style.zoom = document.body.style.zoom ? '' : 1.01; await new Promise(requestAnimationFrame)"
    )
    world.person.browser.open(world.url)
    return _timed(world.person.browser.evaluate, f"{relayout}; await new Promise(setTimeout)")


_NEEDS = {
    (panes,): "terminals.capture groups.list projects.list projects.scan worktrees.list hosts.status",
    (panes, ps): """sessions.list tmux.list terminals.list terminals.search processes.list processes.tree search.query
        desktop.snapshot deck.snapshot assistant.preview ocr.scan""",
    (panes, panes, ps): "terminals.send sessions.kill sessions.sync sessions.restart sessions.detach groups.kill",
    (panes, panes, panes, python): "agents.reply",
    (panes, ps, move): """search.place intents.run deck.perform voice.simulate agents.focus agents.next layers.activate
        layers.switch sessions.layers.switch""",
    (panes, ps, file): "layers.save",
    (session,): "sessions.launch",
    (session, login): "agents.resume",
    (tls, tls, file, file): "hosts.pair",
    (tree,): "computer.observe computer.verify",
    (text,): "browser.read browser.wait browser.snapshot",
    (session, session): "groups.launch",
    (session, worktree, python): "agents.start",
    (worktree,): "worktrees.create worktrees.remove",
    (diff, panes, ps): "agents.card",
    (move,): """windows.place windows.move windows.present windows.focus windows.highlight windows.hide windows.swap
        solo.enter solo.exit solo.toggle tabs.stack tabs.add tabs.select tabs.layout history.undo capture.stage""",
    (move_all,): "layout.distribute spaces.optimize",
    (space,): "spaces.switch",
    (xterm,): "apps.open desktop.watch desktop.takeOver desktop.handBack",
    (xvfb,): "desktop.open desktop.close",
    (python,): "helpers.start gateway.start pad.connect pad.devices pad.disconnect",
    (ssh,): "hosts.add",
    (ffmpeg,): "capture.record capture.stop",
    (tesseract,): "artifacts.analyze",
    (pictures,): "runs.report",
    (pactl,): "voice.status voice.reconnect voice.say pad.earcons",
    (pactl, pactl, frame): "voice.listen",
    (layout,): "browser.open browser.resize",
    (frame,): """browser.click browser.fill browser.press browser.hover browser.drag browser.scroll browser.dialog
        browser.screenshot browser.close computer.click computer.press computer.type computer.scroll canvas.pin
        canvas.move canvas.focus canvas.unpin canvas.jot palette.open palette.toggle palette.map ui.settings ui.quit
        canvas.draw canvas.actors.put canvas.actors.show windows.preview capture.screenshot agents.screen""",
    (frame, frame): "browser.play computer.play computer.drag",
    (file,): """settings.set settings.reset settings.cursorAppearance.set hotkeys.enable hotkeys.disable hotkeys.bind
        hotkeys.unbind mouse.shortcuts.enable mouse.shortcuts.disable mouse.shortcuts.set mouse.shortcuts.upsert
        mouse.shortcuts.remove mouse.shortcuts.restoreDefaults canvas.notes.create canvas.notes.write
        canvas.notes.append canvas.workspaces.create ocr.enable ocr.disable ocr.forget projects.init hosts.remove
        pad.bind pad.unbind pad.serve pad.close voice.select browser.cookies.import""",
}
#: By verb. One that is not here has no outside work.
WORK = {verb: work for work, verbs in _NEEDS.items() for verb in verbs.split()}
#: Their time is somebody else's: a person's answer, or Chromium's printing.
UNRANKED = {"agents.ask", "agents.listen", "agents.wait", "windows.pick", "pad.test", "browser.pdf"}
