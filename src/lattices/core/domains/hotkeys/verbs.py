"""Reading and editing the hotkeys."""

from typing import Annotated, Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, Text, suggest, verb
from lattices.core.desktop.hotkeys import Chord
from lattices.core.domains.bindings import signed
from lattices.core.domains.hotkeys.holding import MODE, Hotkeys
from lattices.core.domains.hotkeys.keymap import Hotkey, Keymap
from lattices.core.domains.hotkeys.lines import Dialect, lines
from lattices.core.host import edits, programs
from lattices.core.host.settings import Settings

KeysText = Annotated[str, msgspec.Meta(min_length=1, max_length=60)]


class HotkeyState(Model):
    """`state` is held, off, or why the keys could not be had."""

    keys: str
    does: str
    author: str | None
    state: str


class HotkeyList(Model):
    """`active` says that keys are being held."""

    active: bool
    path: str
    hotkeys: list[HotkeyState]
    warning: str | None = None


class HotkeyPressed(Model):
    keys: str
    does: str


async def _listed(call: Call, hotkeys: Hotkeys, only: Chord | None = None) -> HotkeyList:
    await hotkeys.apply(call)
    held = hotkeys.held
    found = [
        HotkeyState(
            str(chord),
            each.does,
            each.author,
            hotkeys.binder.obstacle(each) or hotkeys.refused.get(chord, "held" if chord in held else "off"),
        )
        for chord, each in hotkeys.file.last_good().in_force().items()
        if only in (None, chord)
    ]
    until = "until the person starts the UI or runs `lattices hotkeys enable`."
    off = None if hotkeys.wanted else f"No {'other ' * bool(held)}key is held {until}"
    warning = hotkeys.file.problem or (str(hotkeys.failure) if hotkeys.failure else off)
    return HotkeyList(hotkeys.active, str(hotkeys.file.path), found, warning)


async def _put(call: Call, hotkeys: Hotkeys, chord: Chord, written: dict[str, Any] | None) -> None:
    """Make this the file's only entry for a chord."""
    async with hotkeys.file.writing:
        keymap = hotkeys.file.read()
        entries = {at: each for at, each in enumerate(keymap.bindings) if keymap.chord(each.keys) == chord}
        if any(each.author != call.agent for each in (*entries.values(), keymap.in_force().get(chord)) if each):
            call.require_person(f"change {chord.label}, which is not yours")
        removals = [(["bindings", str(at)], None) for at in reversed(entries)]
        await edits.save(hotkeys.file, *removals, (["bindings", edits.END], written))


def _bound(keymap: Keymap, keys: str) -> tuple[Chord, Hotkey]:
    chord, in_force = keymap.chord(keys), keymap.in_force()
    if chord not in in_force:
        hint = suggest(str(chord), map(str, in_force), "hotkeys.list shows them.")
        raise LatticesError("hotkey_not_found", f"Nothing is bound to {chord.label}.", hint)
    return chord, in_force[chord]


@verb("hotkeys.list", listing="rare")
async def list_hotkeys(call: Call, hotkeys: Hotkeys) -> HotkeyList:
    """See the hotkeys, whether they are held, and why one cannot be.

    $ lattices hotkeys list
    """
    return await _listed(call, hotkeys)


@verb("hotkeys.status", listing="rare")
async def status(call: Call, hotkeys: Hotkeys) -> HotkeyList:
    """See whether any key is held. It is hotkeys.list.

    $ lattices hotkeys status
    """
    return await _listed(call, hotkeys)


@verb("hotkeys.enable", changes=True, who="person", listing="rare")
async def enable(call: Call, hotkeys: Hotkeys, settings: Settings) -> HotkeyList:
    """Hold the hotkeys whenever the daemon runs, with or without the UI.

    $ lattices hotkeys enable
    """
    before = settings.get(MODE)
    await settings.set(MODE, "on")
    await hotkeys.apply(call)
    if failure := hotkeys.failure:
        await settings.set(MODE, before)
        raise failure
    return await _listed(call, hotkeys)


@verb("hotkeys.disable", changes=True, who="person", listing="rare")
async def disable(call: Call, hotkeys: Hotkeys, settings: Settings) -> HotkeyList:
    """Give every key back, also while the UI is up. The bindings are kept.

    $ lattices hotkeys disable
    """
    await settings.set(MODE, "off")
    return await _listed(call, hotkeys)


@verb("hotkeys.bind", changes=True, positional=("keys", "verb", "params"), listing="rare")
async def bind(
    call: Call,
    hotkeys: Hotkeys,
    keys: KeysText,
    verb: str | None = None,
    params: dict[str, Any] | None = None,
    release: str | None = None,
    release_params: dict[str, Any] | None = None,
) -> HotkeyList:
    """Bind keys to any verb. It runs with your rights. An agent binds only free keys with super or ctrl+alt.

    keys: As ctrl+alt+t or f9. mod stands for ctrl+alt, or for what hotkeys.json says.
    verb: Runs when the keys go down.
    params: Its parameters.
    release: A verb that runs when they come up, as for push-to-talk.
    release_params: Its parameters.

    $ lattices hotkeys bind mod+w layers.activate '{"name": "web"}'
    """
    chord = hotkeys.file.read().chord(keys)
    if not ("super" in chord.modifiers or {"ctrl", "alt"} <= {*chord.modifiers}):
        call.require_person("bind keys without super or ctrl+alt, which apps use")
    if set(chord.modifiers) <= {"shift"} and (chord.keysym < 0xFF00 or chord.key in ("enter", "tab", "backspace")):
        message = f"{chord.label} could no longer be typed in any app."
        raise LatticesError("invalid_params", message, "Add a modifier, as in ctrl+alt+t, or use a function key.")
    if not (verb or release):
        raise LatticesError("invalid_params", "hotkeys.bind was not told what to run.", "Give verb, release or both.")
    edges = {"action": (verb, params), "release": (release, release_params)}
    does = {
        edge: {"type": name} | ({"params": given} if given else {}) for edge, (name, given) in edges.items() if name
    }
    written = signed(call, {"keys": keys} | does)
    hotkeys.binder.admit(msgspec.convert(written, Hotkey))
    await _put(call, hotkeys, chord, written)
    return await _listed(call, hotkeys, chord)


@verb("hotkeys.unbind", changes=True, positional=("keys",), listing="rare")
async def unbind(call: Call, hotkeys: Hotkeys, keys: KeysText) -> HotkeyList:
    """Give a hotkey back to the apps, be it a default or one that was bound.

    keys: As hotkeys.list shows them.

    $ lattices hotkeys unbind mod+s
    """
    keymap = hotkeys.file.read()
    chord, _ = _bound(keymap, keys)
    is_default = chord in msgspec.structs.replace(keymap, bindings=[]).in_force()
    await _put(call, hotkeys, chord, {"keys": keys, "enabled": False} if is_default else None)
    return await _listed(call, hotkeys)


@verb("hotkeys.press", changes=True, who="person", positional=("keys",), listing="rare")
async def press(hotkeys: Hotkeys, keys: KeysText, release: bool = False) -> HotkeyPressed:
    """Start what is bound to some keys, as the lines of hotkeys.config do.

    keys: As hotkeys.list shows them.
    release: They have come up.

    $ lattices hotkeys press mod+left
    """
    chord, hotkey = _bound(hotkeys.file.last_good(), keys)
    if release:
        hotkeys.lift(chord)
    else:
        hotkeys.press(chord, hotkey)
    return HotkeyPressed(str(chord), hotkey.does)


@verb("hotkeys.config", positional=("dialect",), listing="rare")
async def config(hotkeys: Hotkeys, dialect: Dialect = "hyprland") -> Text:
    """Print the hotkeys as lines for the config of a compositor that keeps the keys to itself.

    dialect: Whose config.

    $ lattices hotkeys config hyprland
    """
    return Text("\n".join(lines(dialect, programs.lattices(), hotkeys.file.last_good().in_force())))
