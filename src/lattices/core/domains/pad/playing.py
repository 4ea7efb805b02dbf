"""The pad as every surface sees it: its lights, its presses, its sounds, the Demo and the Show."""

import asyncio
import base64
from pathlib import Path
from typing import Literal

from lattices.core.api import Call, LatticesError, Model, PathText, verb
from lattices.core.domains.pad.runtime import Ending
from lattices.core.domains.pad.surfaces import Surfaces
from lattices.core.pad import documents
from lattices.core.pad.earcons import Earcon, sound_of
from lattices.core.pad.experiences import ENDINGS, Demo, Experience, Show
from lattices.core.pad.manifests import BUILT_IN, DemoManifest, PerformanceManifest, Slot
from lattices.core.pad.view import PadView, Press
from lattices.core.web.site import Site


class Performed(Model):
    """`surfaces` are those that showed it at its start. `ending` is null while it plays."""

    title: str
    surfaces: list[str]
    ending: Ending | None = None

    def __str__(self) -> str:
        if self.ending:
            return f"“{self.title}” {ENDINGS[self.ending]}."
        where = f"on {' and '.join(self.surfaces)}" if self.surfaces else "unseen: `lattices web` shows it"
        return f"“{self.title}” is playing {where}. `lattices pad stop` ends it."


class PadStopped(Model):
    stopped: bool

    def __str__(self) -> str:
        return "Stopped." if self.stopped else "Nothing was playing."


class Earcons(Model):
    on: bool

    def __str__(self) -> str:
        return f"The earcons are {'on' if self.on else 'off'}."


class SoundClip(Model):
    """One channel of 16 bits, low byte first, in base64."""

    rate: int
    samples: str


@verb("pad.frame", listing="rare")
async def frame(surfaces: Surfaces) -> PadView:
    """Get what every pad shows now: agents.frame with the spare pads, or else a Demo or a Show.

    $ lattices pad frame --json
    """
    return surfaces.view()


@verb("pad.press", changes=True, who="person", positional=("key", "agent", "request"), listing="rare")
async def press(
    call: Call, surfaces: Surfaces, key: str, agent: str | None = None, request: str | None = None
) -> PadView:
    """Press a key of pad.frame. It reaches the agent and request that were drawn, or nothing.

    key: approve, reject, retry, stop, select, or a spare pad.
    agent: The frame's `agent`; for select, that key's entry of `slots`.
    request: The frame's `request`.

    $ lattices pad press bottom1
    """
    await surfaces.press(Press(key, agent, request), call.peer.surface)
    return surfaces.view()


@verb("pad.earcons", changes=True, who="person", positional=("turn",), listing="rare")
async def earcons(call: Call, surfaces: Surfaces, turn: Literal["on", "off"]) -> Earcons:
    """Have this computer play a short sound when an agent asks, finishes or fails, and for each press.

    turn: On fails if there is no player or no speaker.

    $ lattices pad earcons on
    """
    await surfaces.open(call.peer, earcons=turn == "on")
    return Earcons(surfaces.speaker.on)


@verb("pad.clip", who="person", positional=("name", "slot"), listing="rare")
async def clip(surfaces: Surfaces, name: Earcon | Literal["soundtrack"], slot: Slot | None = None) -> SoundClip:
    """Get the samples of an earcon or of the playing Show's soundtrack, as the web page does.

    name: Which.
    slot: The slot whose key an earcon is in, from 0.

    $ lattices pad clip success 2 --json
    """
    playing = surfaces.performance
    if name != "soundtrack":
        sound = await asyncio.to_thread(sound_of, name, slot)
    elif playing and playing.experience.soundtrack:
        sound = playing.experience.soundtrack
    else:
        raise LatticesError("no_soundtrack", "No Show with a soundtrack is playing.", "pad.show starts one.")
    return SoundClip(sound.rate, base64.b64encode(sound.samples).decode())


@verb("pad.demo", changes=True, who="person", positional=("file",), listing="rare")
async def demo(
    call: Call,
    surfaces: Surfaces,
    site: Site,
    file: PathText | None = None,
    sound: bool | None = None,
    wait: bool = False,
) -> Performed:
    """Learn the pad with three pretend agents: in this terminal, on the web page and on a MIDI pad.

    A real agent that needs an answer ends it.

    file: A Demo Manifest 1 of your own.
    sound: Play it on this computer's speaker; by default, if the earcons are on.
    wait: Return when it ends, and stop it if you leave first.

    $ lattices pad demo
    """
    path = call.path(file) if file else BUILT_IN / "demo.json"
    manifest = await asyncio.to_thread(documents.read, path, DemoManifest)
    return await _play(call, surfaces, site, Demo(manifest), manifest.title, sound, wait)


@verb("pad.show", changes=True, who="person", positional=("file",), listing="rare")
async def show(
    call: Call,
    surfaces: Surfaces,
    site: Site,
    file: PathText | None = None,
    sound: bool | None = None,
    wait: bool = False,
) -> Performed:
    """Play a short light show with music: in this terminal, on the web page and on a MIDI pad.

    A real agent that needs an answer ends it.

    file: A Performance Manifest 1 of your own.
    sound: Play its soundtrack on this computer's speaker; by default, if the earcons are on.
    wait: Return when it ends, and stop it if you leave first.

    $ lattices pad show --sound
    """
    manifest, experience = await asyncio.to_thread(_show_in, call.path(file) if file else BUILT_IN / "show.json", sound)
    return await _play(call, surfaces, site, experience, manifest.title, sound, wait)


@verb("pad.stop", changes=True, who="person", listing="rare")
async def stop(surfaces: Surfaces) -> PadStopped:
    """End the Demo or the Show, and show the agents again.

    $ lattices pad stop
    """
    if playing := surfaces.performance:
        playing.end("stopped")
    return PadStopped(bool(playing))


def _show_in(path: Path, sound: bool | None) -> tuple[PerformanceManifest, Show]:
    manifest = documents.read(path, PerformanceManifest)
    try:
        return manifest, Show(manifest, manifest.soundtrack(path))
    except LatticesError:
        if sound:
            raise
        return manifest, Show(manifest, None)


async def _play(
    call: Call, surfaces: Surfaces, site: Site, experience: Experience, title: str, sound: bool | None, wait: bool
) -> Performed:
    playing, link = await surfaces.perform(experience, call.peer, sound), surfaces.midi.link
    shown_on = [link.profile.name] if link else []
    shown_on += ["the web page"] * bool(site.feed.watchers)
    return Performed(title, shown_on, await playing.attend() if wait else None)
