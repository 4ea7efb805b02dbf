"""One Chromium process on a scratch profile. Neither outlives Action, however that ends."""

import asyncio
import contextlib
import os
import secrets
import shutil
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.browser import finding
from lattices.core.browser.devtools import Json, Pipe, Wire
from lattices.core.host import programs

#: A proxy that cannot be reached, for requests that must fail. The browser never looks its name up.
DEAD_PROXY = "blocked.invalid"
_SCRATCH = "lattices-chrome"
_START_SECONDS = 45
_FEATURES_OFF = (
    "AutofillServerCommunication,BackForwardCache,DialMediaRouteProvider,HttpsUpgrades,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,Prerender2,Translate,"
    # This builds a new frame for every document, which adds a third to the time of a local page.
    "RenderDocument,"
    # These hold a page's tasks, or input to it, until its next frame is drawn.
    "DeferRendererTasksAfterInput,PaintHolding"
)
_FLAGS = (
    "--remote-debugging-pipe",
    "--allow-pre-commit-input",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    f"--disable-features={_FEATURES_OFF}",
    "--disable-hang-monitor",
    "--disable-renderer-backgrounding",
    "--disable-search-engine-choice-screen",
    "--disable-smooth-scrolling",
    "--disable-sync",
    f"--host-resolver-rules=MAP {DEAD_PROXY} ~NOTFOUND",
    "--mute-audio",
    "--no-default-browser-check",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
)
# Without a screen Chrome claims to have no mouse, and pages hide what they show on hover.
_HEADLESS = (
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)
# Chrome reads commands from descriptor 3 and writes to 4.
_ON_DESCRIPTORS = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'


class Launch(NamedTuple):
    """Everyone who asks for the same launch shares one process."""

    executable: str
    #: The variables of the hidden desktop that it shows on. None are given to a headless one.
    seat: tuple[tuple[str, str], ...]
    debug_port: int

    def argv(self, profile: Path, *, root: bool) -> list[str]:
        shown = ("--ozone-platform=x11", "--force-renderer-accessibility") if self.seat else _HEADLESS
        port = [f"--remote-debugging-port={self.debug_port}"] if self.debug_port else []
        return [self.executable, *_FLAGS, *shown, *port, f"--user-data-dir={profile}", *["--no-sandbox"] * root]


class _LastWords(asyncio.Protocol):
    text = b""

    def data_received(self, data: bytes) -> None:
        self.text = (self.text + data)[-600:]


class Chrome:
    root: Wire

    def __init__(self, launch: Launch, env: dict[str, str]) -> None:
        self.launch = launch
        self.version = ""
        #: What is told of each new tab, by the id of its context.
        self.openers: dict[str, Callable[[Wire, Json], None]] = {}
        #: What is told of every download's progress.
        self.downloaders: list[Callable[[str, Json], None]] = []
        self.scratch = finding.scratch_parent(launch.executable) / f"{_SCRATCH}-{os.getpid()}-{secrets.token_hex(3)}"
        self.profile = self.scratch / "profile"
        shown = dict(launch.seat) | {"ACCESSIBILITY_ENABLED": "1"} if launch.seat else {}
        self._spawn(env | shown | {"TMPDIR": str(self.scratch), "CHROME_CONFIG_HOME": str(self.scratch)})
        self.pid = self._process.pid

    def _spawn(self, env: dict[str, str]) -> None:
        janitor = ["/bin/sh", str(Path(__file__).with_name("janitor.sh")), str(self.scratch)]
        self._janitor = subprocess.Popen(
            janitor, 0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0, env=env
        )
        self.scratch.parent.mkdir(parents=True, exist_ok=True)
        self.scratch.mkdir(0o700)
        (self.scratch / "claims").mkdir()
        argv = ["/bin/sh", "-c", _ON_DESCRIPTORS, "sh", *self.launch.argv(self.profile, root=os.geteuid() == 0)]
        self._process = subprocess.Popen(argv, 0, stdin=PIPE, stdout=PIPE, stderr=PIPE, process_group=0, env=env)
        assert self._janitor.stdin
        with contextlib.suppress(BrokenPipeError):
            self._janitor.stdin.write(b"%d\n" % self._process.pid)

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        _, last_words = await loop.connect_read_pipe(_LastWords, self._process.stderr)
        writer, _ = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
        _, pipe = await loop.connect_read_pipe(lambda: Pipe(writer), self._process.stdout)
        self.root = pipe.root
        self.root.listener = self._heard
        pages = [{"type": "page"}]
        self.root.send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=pages)
        try:
            self.version = (await asyncio.wait_for(self.root.send("Browser.getVersion"), _START_SECONDS))["product"]
        except (LatticesError, TimeoutError):
            said = " ".join(last_words.text.decode(errors="replace").split()) or "it gave no reason"
            message = f"{self.launch.executable} did not start: {said}"
            raise LatticesError("browser_failed", message, "Run `lattices doctor`.") from None

    @property
    def alive(self) -> bool:
        return not self.root.pipe.ended.done() and self._process.poll() is None

    async def close(self) -> None:
        """Killed outright, since nothing in the scratch profile is worth waiting for."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        await programs.ended(self.pid, 5)
        await asyncio.to_thread(self._clear_up)

    def _clear_up(self) -> None:
        self._process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)
        if not self.scratch.exists():
            self._janitor.kill()  # or else it finishes the job
        self._janitor.communicate()

    def _heard(self, method: str, params: Json) -> None:
        if method == "Target.attachedToTarget":
            wire = Wire(self.root.pipe, params["sessionId"])
            if opener := self.openers.get(params["targetInfo"].get("browserContextId", "")):
                opener(wire, params["targetInfo"])
            else:
                wire.send("Runtime.runIfWaitingForDebugger")
        elif method.startswith("Browser.download"):
            for downloader in self.downloaders:
                downloader(method, params)


def sweep_scratch() -> None:
    """Remove the scratch profiles of owners that died together with their janitors, as in a power cut."""
    for parent in (finding.temporary_folder(), finding.snap_folder()):
        for folder in parent.glob(f"{_SCRATCH}-[0-9]*-*"):
            owner = folder.name.split("-")[2]
            with contextlib.suppress(FileNotFoundError):
                if owner.isdecimal() and folder.lstat().st_uid == os.geteuid() and not os.path.exists(f"/proc/{owner}"):
                    shutil.rmtree(folder, ignore_errors=True)
