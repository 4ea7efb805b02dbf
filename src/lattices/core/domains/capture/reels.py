"""In Action: recordings. Each has its own ffmpeg, fed with the frames that differ from the one before."""

import asyncio
import contextlib
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lattices.core.api import LatticesError, Model, Service, job
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import Afterimage, Denial, blank
from lattices.core.desktop.port import Camera, Seat, WindowSystem, open_camera, open_window_system
from lattices.core.desktop.unveiling import grab_area
from lattices.core.host.files import private

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

MOST_AT_ONCE, MOST_REMEMBERED = 8, 50
#: A still picture is sent again this often, which bounds what a kill can lose.
_HEARTBEAT = 0.25
_PATIENCE = 20


class Recording(Model):
    """A video. `reason` says why it ended."""

    id: str
    state: Literal["recording", "finished", "failed"]
    path: str
    run_id: str
    frame: Rect
    seconds: float
    wid: int | None = None
    desktop: str | None = None
    agent: str | None = None
    reason: str | None = None

    def __str__(self) -> str:
        if self.state == "recording":
            return f"Recording to {self.path}\n`lattices capture stop {self.id}` ends it."
        return f"{self.path}\n{self.seconds:g} seconds; {self.reason}."


class Order(Model):
    seat: Seat
    ffmpeg: str
    fps: int
    most_seconds: float
    most_bytes: int
    denial: Denial


def _command(order: Order, frame: Rect) -> list[str]:
    # Frames are stamped as they arrive, so the video keeps real time on a busy machine. A fragmented MP4
    # is playable up to its last fragment, however its writer ended.
    words = (
        "-nostdin -loglevel error -probesize 32 -use_wallclock_as_timestamps 1 -f rawvideo -pixel_format bgr0"
        f" -video_size {frame.w}x{frame.h} -framerate 120 -threads 1 -i pipe:0 -fps_mode vfr"
        " -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -preset ultrafast -tune zerolatency -crf 20 -g 120"
        " -pix_fmt yuv420p -movflags empty_moov+default_base_moof -frag_duration 200000 -flush_packets 1"
        f" -fs {order.most_bytes} -f mp4 pipe:1"
    )
    return [order.ffmpeg, *words.split()]


class Reel:
    """It watches the window table itself, so it follows its window and hides denied apps with or without the daemon."""

    def __init__(self, recording: Recording, order: Order, camera: Camera, system: WindowSystem) -> None:
        self.recording = recording
        self.rolling = asyncio.Event()
        self._order = order
        self._camera = camera
        self._system = system
        self._afterimage = Afterimage()
        self._stopping = asyncio.Event()
        self.done = asyncio.create_task(self._run())

    def stop(self, reason: str) -> None:
        self.recording.reason = self.recording.reason or reason
        self._stopping.set()

    async def _run(self) -> None:
        try:
            with open(self.recording.path, "wb", opener=private) as file:  # noqa: ASYNC230
                pipes = {"stdin": subprocess.PIPE, "stdout": file, "stderr": subprocess.PIPE}
                command = _command(self._order, self.recording.frame)
                ffmpeg = await asyncio.to_thread(lambda: subprocess.Popen(command, pipesize=1 << 20, **pipes))  # type: ignore[call-overload]
            try:
                await self._feed(ffmpeg)
            finally:
                await self._finish(ffmpeg)
        except OSError as error:
            self.recording.state, self.recording.reason = "failed", str(error)
        finally:
            self._camera.close()
            self._system.close()
            del self._camera, self._system  # a finished reel is remembered, and they hold a window table and pixels
            self.rolling.set()

    async def _feed(self, ffmpeg: "subprocess.Popen[bytes]") -> None:
        import numpy as np

        assert ffmpeg.stdin
        frame = self.recording.frame
        canvas = np.zeros((frame.h, frame.w, 4), np.uint8)
        started, sent, last = time.monotonic(), 0.0, False
        while not last:
            tick, last = time.monotonic(), self._stopping.is_set()
            try:
                if await self._paint(canvas) or last or tick - sent >= _HEARTBEAT:
                    await asyncio.wait_for(asyncio.to_thread(ffmpeg.stdin.write, canvas.data), _PATIENCE)
                    sent = tick
            except (BrokenPipeError, TimeoutError):
                return None
            except LatticesError as error:
                return self.stop(error.message.rstrip("."))
            if not self.rolling.is_set():
                started = time.monotonic()
                self.rolling.set()
            self.recording.seconds = round(time.monotonic() - started, 2)
            if self.recording.seconds >= self._order.most_seconds:
                self.stop("it reached its time limit")
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), tick + 1 / self._order.fps - time.monotonic())
        return None

    async def _paint(self, canvas: "Pixels") -> bool:
        """Bring the canvas up to date, and say whether it changed. A window that grows is cropped."""
        if (pixels := await self._grab()) is None:
            return False
        pixels = pixels[: canvas.shape[0], : canvas.shape[1]]
        height, width, _ = pixels.shape
        if self.rolling.is_set() and (canvas[:height, :width].view("u4") == pixels.view("u4")).all():
            return False
        canvas[height:], canvas[:, width:], canvas[:height, :width] = 0, 0, pixels
        return True

    async def _grab(self) -> "Pixels | None":
        before, denial, area = await self._system.scene(), self._order.denial, self.recording.frame
        if not self.recording.wid:
            # While an overview shows a denied app, the last picture stands.
            behind = before.of_apps().windows if self.recording.agent else None
            if (pixels := await grab_area(self._camera, self._order.seat, area, denial.wids(before), behind)) is None:
                return None
            masks = denial.masks(before, area) + denial.masks(await self._system.scene(), area)
            masks = self._afterimage.with_recent(masks, time.monotonic())
            return await self._with_pointer(blank(pixels, area, masks), area)
        if not (window := before.window(self.recording.wid)):
            self.stop("its window closed")
        elif window.is_on_screen and not denial.covers(window):
            try:
                return await self._with_pointer(await self._camera.grab_window(window.wid, window.frame), window.frame)
            except LatticesError as error:
                # Where a covered window has no pixels, its last picture stands until it shows again.
                covered = error.code == "unsupported" and self.rolling.is_set()
                if not covered and error.code not in ("capture_failed", "window_not_found"):
                    raise
        return None

    async def _with_pointer(self, pixels: "Pixels", area: Rect) -> "Pixels":
        from lattices.core.desktop import arrow

        if (at := await self._camera.pointer()) and area.contains(*at):
            pixels = pixels if pixels.flags.writeable else pixels.copy()
            arrow.draw(pixels, at[0] - area.x, at[1] - area.y)
        return pixels

    async def _finish(self, ffmpeg: "subprocess.Popen[bytes]") -> None:
        try:
            _, errors = await asyncio.wait_for(asyncio.to_thread(ffmpeg.communicate), _PATIENCE)
        except TimeoutError:
            ffmpeg.kill()
            errors = b"it was stuck"
        if ffmpeg.returncode == 0:
            self.stop("it reached its size limit")
            self.recording.state = "finished"
            return
        said = " ".join(errors.decode(errors="replace")[-300:].split()) or "it was killed"
        self.recording.state, self.recording.reason = "failed", f"ffmpeg ended early: {said}"
        if not (path := Path(self.recording.path)).stat().st_size:
            path.unlink()


class Reels(Service):
    def __init__(self) -> None:
        self.all: dict[str, Reel] = {}

    def rolling(self) -> list[Reel]:
        return [each for each in self.all.values() if not each.done.done()]

    def busy(self) -> bool:
        return bool(self.rolling())

    async def close(self) -> None:
        for reel in self.rolling():
            reel.stop("Action was stopped")
            await reel.done


@job
async def start_reel(reels: Reels, recording: Recording, order: Order) -> Recording:
    with contextlib.ExitStack() as unless_started:
        camera = unless_started.enter_context(contextlib.closing(await open_camera(order.seat)))
        system = unless_started.enter_context(contextlib.closing(await open_window_system(order.seat)))
        if len(reels.rolling()) >= MOST_AT_ONCE:
            message = f"{MOST_AT_ONCE} recordings are running, which is the limit."
            raise LatticesError("too_many_recordings", message, "End one with capture.stop.")
        unless_started.pop_all()
    camera.filming = True
    for old in [name for name, each in reels.all.items() if each.done.done()][:-MOST_REMEMBERED]:
        del reels.all[old]
    reel = reels.all[recording.id] = Reel(recording, order, camera, system)
    try:
        await reel.rolling.wait()
    except asyncio.CancelledError:
        reel.stop("its caller went away")
        raise
    if recording.state == "failed":
        raise LatticesError(
            "record_failed", f"The recording did not start: {recording.reason}.", "Run `lattices doctor`."
        )
    return recording


@job
async def end_of_reel(reels: Reels, id: str, stop_because: str | None = None, wait: bool = True) -> Recording:
    if not (reel := reels.all.get(id)):
        raise LatticesError("recording_not_found", f"There is no recording {id}.", "capture.status shows them.")
    if stop_because:
        reel.stop(stop_because)
    if wait:
        await asyncio.shield(reel.done)
    return reel.recording


@job
async def list_reels(reels: Reels) -> list[Recording]:
    return [each.recording for each in reels.all.values()]
