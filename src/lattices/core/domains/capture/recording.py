"""Starting and stopping recordings."""

import contextlib
import secrets
from pathlib import Path
from typing import Annotated, ClassVar

import msgspec

from lattices.core.api import Call, Event, Events, LatticesError, Model, PathText, Service, tie, verb
from lattices.core.api.models import RARE
from lattices.core.domains.capture.reels import Order, Recording, end_of_reel, list_reels, start_reel
from lattices.core.domains.capture.staging import Stage, Stages
from lattices.core.domains.capture.subjects import Subject
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.runs.room import MOST_MEGABYTES
from lattices.core.domains.runs.store import Runs
from lattices.core.host import programs
from lattices.core.host.background import Background
from lattices.core.host.files import output_path
from lattices.core.host.settings import Settings
from lattices.core.host.supervisor import Action


class RecordingChanged(Event):
    """A recording started or ended."""

    event: ClassVar[str] = "capture.recordingChanged"

    recording: Recording


class CaptureStatus(Model):
    """The recordings that are running and the latest that have ended, and the stages that are set."""

    recordings: list[Recording]
    stages: list[Stage]

    def __str__(self) -> str:
        lines = [f"{each.id}  {each.state}  {each.seconds:g} s  {each.path}" for each in self.recordings]
        return "\n".join([*lines, *map(str, self.stages)]) or "Nothing is being recorded or staged."


class Recordings(Service):
    def __init__(self, action: Action, events: Events, floors: Floors, runs: Runs) -> None:
        self._action = action
        self._events = events
        self._floors = floors
        self._runs = runs
        self._tasks = Background()

    async def all(self) -> list[Recording]:
        return await self._action.run(list_reels) if Action.pid() else []

    async def start(self, call: Call, recording: Recording, order: Order) -> Recording:
        recording = await self._action.run(start_reel, recording, order)
        self._events.emit(RecordingChanged(recording))
        self._tasks.attempt(self._follow(call, recording))
        return recording

    async def _follow(self, call: Call, recording: Recording) -> None:
        """An agent's recording ends when the agent goes, and when the person stops it or takes its desktop over."""

        def stop(reason: str) -> None:
            self._tasks.attempt(self._action.run(end_of_reel, recording.id, reason))

        def stopped(agent: str | None) -> None:
            if call.agent and agent in (None, call.agent):
                stop("the person stepped in")

        with contextlib.ExitStack() as running:
            running.callback(tie(stopped, self._floors.of(recording.desktop or "").on_stop))
            if call.outsider and call.peer.surface != "cli":
                running.callback(tie(lambda: stop("its agent went away"), call.peer.on_close))
            if guest := call.peer.guest:
                running.callback(tie(lambda: stop("its client was revoked"), guest.on_revoked))
            try:
                with self._runs.room.kept(recording.run_id):
                    recording = await self._action.run(end_of_reel, recording.id)
            except LatticesError as error:
                recording.state, recording.reason = "failed", error.message
        self._events.emit(RecordingChanged(recording))


@verb("capture.record", changes=True, backend="action", positional=("path",))
async def record(
    subject: Subject,
    recordings: Recordings,
    runs: Runs,
    settings: Settings,
    path: PathText | None = None,
    run_id: Annotated[str, RARE] | None = None,
    fps: Annotated[int, msgspec.Meta(ge=1, le=60), RARE] = 15,
    seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400), RARE] = 1800,
) -> Recording:
    """Start a video of a window, a region or a display, for a person to watch. capture.stop ends it.

    path: A new .mp4 file; by default one in the run's folder.
    run_id: The run that it belongs to; by default your current one.
    fps: Frames a second, at most.
    seconds: When it ends by itself.

    $ lattices capture record --app mousepad demo.mp4
    """
    desk, name = subject.privacy.desk, f"rec-{secrets.token_hex(3)}"
    ffmpeg = programs.require("ffmpeg", await desk.environment())
    given = new_video(desk.call.path_to_write(path)) if path else None
    run = runs.get(run_id) if run_id else runs.run_of(desk.call)
    file = given or run.folder / f"{name}.mp4"
    about = (subject.frame, 0, subject.wid, desk.seat.name or None, desk.call.outsider)
    order = Order(desk.seat, ffmpeg, fps, seconds, int(settings.get(MOST_MEGABYTES) * 500_000), subject.privacy.denial)
    recording = await recordings.start(desk.call, Recording(name, "recording", str(file), run.id, *about), order)
    run.adopt(file)
    return recording


def new_video(path: Path) -> Path:
    if output_path(path, ".mp4", ".mov").exists() and path.stat().st_size:
        raise LatticesError("file_exists", f"{path} exists, and a recording replaces no file.", "Name a new one.")
    return path


@verb("capture.stop", changes=True, backend="action", positional=("id",))
async def stop(
    call: Call,
    recordings: Recordings,
    action: Action,
    id: str | None = None,
    run_id: Annotated[str, RARE] | None = None,
    wait: Annotated[bool, RARE] = True,
) -> Recording:
    """End a recording and get its file.

    id: The recording; by default your latest.
    run_id: The run whose latest recording to end.
    wait: Return only when the file is complete.

    $ lattices capture stop
    """
    known = [each for each in await recordings.all() if id in (None, each.id) and run_id in (None, each.run_id)]
    allowed = [each for each in known if call.outsider in (None, each.agent)]
    if known and not allowed and (id or run_id):
        call.require_person("end another's recording")
        call.refuse_guest("end another's recording")
    if not allowed:
        raise LatticesError("recording_not_found", "There is no such recording.", "capture.status shows them.")
    chosen = max(reversed(allowed), key=lambda each: (each.state == "recording", each.agent == call.outsider))
    return await action.run(end_of_reel, chosen.id, "it was stopped", wait)


@verb("capture.status", backend="action")
async def status(recordings: Recordings, stages: Stages) -> CaptureStatus:
    """See what is being recorded or staged.

    $ lattices capture status
    """
    return CaptureStatus(await recordings.all(), stages.all())
