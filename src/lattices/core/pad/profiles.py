"""Device Profile Schema 1: which MIDI messages are a controller's keys, and which numbers its colours."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from lattices.core.agents.frame import ACTION_KEYS, OFF
from lattices.core.agents.slots import ACCENTS
from lattices.core.host.patterns import check
from lattices.core.pad.documents import EIGHT, Document, Fault, Part, Words
from lattices.core.pad.fingers import STATUS, Address, Kind

Value = Annotated[int, Meta(ge=0, le=127)]
Channel = Annotated[int, Meta(ge=0, le=15)]
Patterns = Annotated[list[Words], Meta(min_length=1, max_length=64)]


class Key(Part):
    kind: Kind
    number: Value
    #: The grid's, when left out.
    channel: Channel | UnsetType = UNSET


class Ports(Part):
    input: Patterns
    output: Patterns


class Grid(Part):
    kind: Kind
    channel: Channel
    rows: Annotated[list[Annotated[list[Value], EIGHT]], EIGHT]


class Region(Part):
    x: Annotated[int, Meta(ge=0, le=1)]
    y: Literal[0]
    width: Literal[7]
    height: Literal[8]


class ActionKeys(Part):
    approve: Key | UnsetType = UNSET
    reject: Key | UnsetType = UNSET
    retry: Key | UnsetType = UNSET
    stop: Key | UnsetType = UNSET


class Indicators(Part):
    overflow: Key | UnsetType = UNSET


class Rails(Part):
    top: Annotated[list[Key], EIGHT]
    right: Annotated[list[Key], EIGHT]


class Surface(Part):
    state_region: Region
    actions: ActionKeys
    agent_selectors: Annotated[list[Key], Meta(min_length=1, max_length=8)]
    agent_statuses: Annotated[list[Key], Meta(min_length=1, max_length=8)]
    indicators: Indicators
    showcase: Rails


class StateColour(Part):
    primary: Value
    summary: Value


class StateColours(Part):
    running: StateColour
    waiting_for_reply: StateColour
    user_typing: StateColour
    waiting_for_approval: StateColour
    success: StateColour
    error: StateColour
    cancelled: StateColour


class ActionColour(Part):
    enabled: Value


class ActionColours(Part):
    approve: ActionColour
    reject: ActionColour
    retry: ActionColour
    stop: ActionColour


class SystemColours(Part):
    overflow: Value


class Palette(Part):
    off: Value
    idle: Value
    activity: Value
    states: StateColours
    actions: ActionColours
    system: SystemColours


class Accent(Part):
    name: Words
    selected: Value
    unselected: Value


class Sysex(Part, tag="sysex"):
    data: Annotated[list[Value], Meta(max_length=1024)]


class Note(Part, tag="note"):
    number: Value
    value: Value
    channel: Channel | UnsetType = UNSET


class Control(Note, tag="cc"):
    pass


Commands = Annotated[list[Sysex | Note | Control], Meta(max_length=256)]


class Messages(Part):
    startup: Commands
    clear: Commands
    shutdown: Commands


class Rgb(Part):
    sysex_prefix: Annotated[list[Value], Meta(min_length=1, max_length=64)]
    channel_max: Annotated[int, Meta(ge=1, le=127)]
    batch_size: Annotated[int, Meta(ge=1, le=127)]


class Capabilities(Part):
    text_scroll: bool
    show_rgb: Rgb | UnsetType = UNSET


class Profile(Document):
    code = "invalid_profile"

    schema_version: Literal[1]
    visual_protocol: Literal[1]
    id: Annotated[Words, Meta(pattern=r"^[a-z0-9][a-z0-9-]*(/[a-z0-9][a-z0-9-]*){2}\Z")]
    name: Words
    manufacturer: Words
    family: Words
    model: Words
    status: Literal["supported", "experimental"]
    driver: Literal["midi.palette-grid"]
    ports: Ports
    grid: Grid
    surface: Surface
    palette: Palette
    accents: list[Accent]
    conformance: list[Literal["core-state", "multi-agent", "actions"]]
    messages: Messages
    capabilities: Capabilities

    def address(self, key: Key) -> Address:
        return Address(STATUS[key.kind] + (self.grid.channel if key.channel is UNSET else key.channel), key.number)

    def cells(self) -> list[list[Address]]:
        return [[self.address(Key(self.grid.kind, number)) for number in row] for row in self.grid.rows]

    def action_keys(self) -> dict[str, Key]:
        return {name: key for name, key in msgspec.structs.asdict(self.surface.actions).items() if key}

    def colours(self) -> dict[str, int]:
        """The palette number of each token. A device with few selectors uses its accents more than once."""
        palette = msgspec.to_builtins(self.palette)
        colours = {name: palette[name] for name in (OFF, "idle", "activity")}
        for role in ("state", "action"):
            for name, shades in palette[f"{role}s"].items():
                colours |= {f"{role}:{name}:{shade}": number for shade, number in shades.items()}
        for index, name in enumerate(ACCENTS):
            accent = self.accents[index % len(self.accents)]
            colours |= {f"accent:{name}:selected": accent.selected, f"accent:{name}:unselected": accent.unselected}
        return colours | {"system:overflow": self.palette.system.overflow}

    def encoded(self, commands: Commands) -> list[bytes]:
        def encode(command: Sysex | Note) -> bytes:
            if isinstance(command, Sysex):
                return sysex(command.data)
            key = Key("cc" if isinstance(command, Control) else "note", command.number, command.channel)
            return bytes((*self.address(key), command.value))

        return list(map(encode, commands))

    def faults(self) -> Iterator[Fault]:
        yield from self._pattern_faults()
        yield from self._slot_faults()
        yield from self._clashes()
        yield from self._broken_promises()

    def _pattern_faults(self) -> Iterator[Fault]:
        for side, patterns in msgspec.structs.asdict(self.ports).items():
            for index, pattern in enumerate(patterns):
                try:
                    check(pattern)
                except ValueError as error:
                    yield f"ports.{side}.{index}", f"Expected a regular expression ({error})"

    def _slot_faults(self) -> Iterator[Fault]:
        slots = len(self.surface.agent_selectors)
        if len(self.surface.agent_statuses) != slots:
            yield "surface.agent_statuses", f"Expected {slots}, one for each selector"
        if tuple(each.name for each in self.accents) != ACCENTS[:slots]:
            yield "accents", f"Expected one for each selector, named {', '.join(ACCENTS[:slots])}"

    def _clashes(self) -> Iterator[Fault]:
        surface, left = self.surface, self.surface.state_region.x
        cells = {f"grid.rows.{y}.{x}": each for y, row in enumerate(self.cells()) for x, each in enumerate(row)}
        glyph = {field: each for field, each in cells.items() if left <= int(field[-1]) < left + 7}
        controls = {f"surface.actions.{name}": self.address(key) for name, key in self.action_keys().items()}
        controls |= self._listed("agent_selectors", surface.agent_selectors)
        controls |= self._listed("agent_statuses", surface.agent_statuses)
        if surface.indicators.overflow:
            controls["surface.indicators.overflow"] = self.address(surface.indicators.overflow)
        show = cells | self._listed("showcase.top", surface.showcase.top)
        show |= self._listed("showcase.right", surface.showcase.right)
        # An RGB message names a light by its number alone.
        numbers = {field: each.number for field, each in show.items()} if self.capabilities.show_rgb else {}
        for together in (show, glyph | controls, numbers):
            first: dict[object, str] = {}
            for field, address in together.items():
                if first.setdefault(address, field) != field:
                    yield field, f"The key of `{first[address]}` is used again"

    def _listed(self, name: str, keys: list[Key]) -> dict[str, Address]:
        return {f"surface.{name}.{index}": self.address(key) for index, key in enumerate(keys)}

    def _broken_promises(self) -> Iterator[Fault]:
        levels, surface = self.conformance, self.surface
        if "core-state" not in levels or len(set(levels)) < len(levels):
            yield "conformance", "Expected core-state, and each level once"
        if "actions" in levels and (lacking := [each for each in ACTION_KEYS if each not in self.action_keys()]):
            yield "surface.actions", f"The level `actions` needs a key for {', '.join(lacking)}"
        if "multi-agent" in levels and len(surface.agent_selectors) < 2:
            yield "surface.agent_selectors", "The level `multi-agent` needs two or more"
        if "multi-agent" in levels and not surface.indicators.overflow:
            yield "surface.indicators", "The level `multi-agent` needs `overflow`"


def sysex(data: list[int]) -> bytes:
    return bytes((0xF0, *data, 0xF7))
