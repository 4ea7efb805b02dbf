"""MIDI pads: their profiles, connecting one, and trying it."""

import asyncio
from pathlib import Path
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Model, PathText, verb
from lattices.core.domains.pad.midi import Bridge, MidiStatus, Wanted, profiles_for, usual_system
from lattices.core.domains.pad.surfaces import Surfaces
from lattices.core.pad import documents
from lattices.core.pad.catalogue import BUILT_IN, Catalogue, user_folders
from lattices.core.pad.manifests import DemoManifest, PerformanceManifest
from lattices.core.pad.midi.messages import Listing, System, Trouble
from lattices.core.pad.midi.ports import choose
from lattices.core.pad.profiles import Profile
from lattices.core.pad.trial import KeyTried, Trial

PortName = Annotated[str, msgspec.Meta(min_length=1, max_length=300)]


class MidiPort(Model):
    """`profiles` are those that would use it."""

    name: str
    input: bool
    output: bool
    profiles: list[str]


class MidiPorts(Model):
    """`verdict` is what pad.connect would do, given no options."""

    ports: list[MidiPort]
    verdict: str


class ProfileInfo(Model):
    """`path` is null for one that comes with Lattices."""

    id: str
    name: str
    status: str
    path: str | None


class ProfileList(Model):
    """`folders` are where your own are read from, and `warnings` name the broken ones."""

    profiles: list[ProfileInfo]
    folders: list[str]
    warnings: list[str] | None = None


class ValidFile(Model):
    """`kind` is profile, demo or performance."""

    valid: bool
    kind: str
    id: str
    warning: str | None = None

    def __str__(self) -> str:
        return f"{self.id} is a valid {self.kind}." + f"\n{self.warning}" * bool(self.warning)


class PadConnected(Model):
    midi: MidiStatus | None
    #: True for a profile that nobody has confirmed on its hardware.
    experimental: bool = False

    def __str__(self) -> str:
        if not self.midi:
            return "Disconnected."
        untried = "\nIts profile is experimental: `lattices pad test` checks it against the device."
        return f"Connected {self.midi}." + untried * self.experimental


class TrialReport(Model):
    """`ending` is finished, stopped, or interrupted by an agent."""

    profile: str
    passed: bool
    ending: str
    keys: list[KeyTried]

    def fell_short(self) -> bool:
        return not self.passed


@verb("pad.devices", listing="rare")
async def devices(surfaces: Surfaces, system: System | None = None) -> MidiPorts:
    """See the MIDI ports, and which profile would take each.

    system: Whose ports; by default the connected pad's, or else ALSA's.

    $ lattices pad devices
    """
    wanted = Wanted(_system(surfaces, system))
    async with Bridge.run(wanted, await profiles_for(wanted), only_look=True) as bridge:
        found = await bridge.first()
    if isinstance(found, Trouble):
        raise LatticesError(found.code, found.message, found.hint)
    assert isinstance(found, Listing)
    fitting = {each.profile: each.inputs + each.outputs for each in found.matches}
    ports = [
        MidiPort(name, name in found.inputs, name in found.outputs, [each for each in fitting if name in fitting[each]])
        for name in dict.fromkeys(found.inputs + found.outputs)
    ]
    chosen = choose(found)
    return MidiPorts(ports, chosen.message if isinstance(chosen, Trouble) else f"pad.connect takes {chosen.profile}.")


@verb("pad.profiles", listing="rare")
async def profiles() -> ProfileList:
    """See the MIDI device profiles, built in and your own.

    $ lattices pad profiles
    """
    catalogue = await asyncio.to_thread(Catalogue.load)
    listed = [
        ProfileInfo(each.id, each.name, each.status, None if path.is_relative_to(BUILT_IN.resolve()) else str(path))
        for each, path in catalogue.entries.values()
    ]
    return ProfileList(listed, list(map(str, user_folders())), catalogue.problems or None)


@verb("pad.validate", positional=("file",), listing="rare")
async def validate(call: Call, file: PathText) -> ValidFile:
    """Check a device profile, or a Demo's or a Show's manifest. An error names the line and the field.

    file: The JSON file.

    $ lattices pad validate my-pad.json
    """
    return await asyncio.to_thread(_validated, call.path(file))


def _validated(path: Path) -> ValidFile:
    kind = documents.kind_of(path)
    if kind == "profile":
        return ValidFile(True, kind, documents.read(path, Profile).id)
    if kind == "demo":
        return ValidFile(True, kind, documents.read(path, DemoManifest).id)
    show = documents.read(path, PerformanceManifest)
    try:
        show.soundtrack(path)
    except LatticesError as error:
        return ValidFile(True, kind, show.id, f"It will be silent. {error.message}")
    return ValidFile(True, kind, show.id)


@verb("pad.connect", changes=True, who="person", positional=("profile",), listing="rare")
async def connect(
    call: Call,
    surfaces: Surfaces,
    profile: PortName | None = None,
    input: PortName | None = None,
    output: PortName | None = None,
    system: System | None = None,
    earcons: bool | None = None,
) -> PadConnected:
    """Light a MIDI pad with your agents, and answer them from it.

    It is taken again after being unplugged and after a restart of the daemon, until pad.disconnect.

    profile: An id, its last part, or a .json file. By default the one that fits the ports.
    input: The port that presses come from, or part of its name.
    output: The port that lights go to; by default named like input.
    system: Whose ports; by default the last one used, or else ALSA's.
    earcons: Also turn the earcons on or off.

    $ lattices pad connect
    $ lattices pad connect mini-mk3 --input 24:1 --earcons
    """
    named = str(call.path(profile)) if profile and profile.lower().endswith(".json") else profile
    wanted = Wanted(_system(surfaces, system), named, input or output, output or input)
    await surfaces.open(call.peer, wanted, earcons=earcons)
    link = surfaces.midi.link
    return PadConnected(surfaces.midi.status(), bool(link and link.profile.status == "experimental"))


@verb("pad.disconnect", changes=True, who="person", listing="rare")
async def disconnect(surfaces: Surfaces) -> PadConnected:
    """Clear the MIDI pad, put it back in its normal mode, and leave it to other programs.

    $ lattices pad disconnect
    """
    await surfaces.disconnect()
    return PadConnected(None)


@verb("pad.test", changes=True, who="person", listing="rare")
async def trial(
    call: Call, surfaces: Surfaces, patience: Annotated[float, msgspec.Meta(gt=0, le=600)] = 30
) -> TrialReport:
    """Check the connected pad against its profile: each control lights in turn, and you press it.

    patience: The seconds to wait for each press.

    $ lattices pad test
    """
    if not (link := surfaces.midi.link):
        raise LatticesError("pad_not_connected", "No MIDI pad is connected.", "Run `lattices pad connect`.")
    test = Trial(link.profile.name, link.layout, patience, call.progress)
    playing = await surfaces.perform(test, call.peer, None)
    ending, keys = await playing.attend(), test.results()
    return TrialReport(link.profile.id, all(each.ok for each in keys), ending, keys)


def _system(surfaces: Surfaces, given: System | None) -> System:
    return given or (surfaces.plan.midi.system if surfaces.plan.midi else usual_system())
