"""Every parser that we wrote, with samples of what it reads. Bad input may only give a LatticesError, and soon."""

import asyncio
import contextlib
import json
import signal
import struct
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import click
import msgspec

from lattices import LatticesError
from lattices.core.agents import cards, harnesses, screens, wire, wording
from lattices.core.blink.pins import markup
from lattices.core.browser import addresses
from lattices.core.browser import keys as browser_keys
from lattices.core.desktop import keys
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hotkeys import Chord
from lattices.core.domains.notes.merging import merged
from lattices.core.domains.search import discretion, times
from lattices.core.domains.search.queries import Query
from lattices.core.domains.search.words import fold
from lattices.core.domains.terminals import tmux
from lattices.core.domains.voice.speaking.pieces import pieces
from lattices.core.domains.voice.speaking.words import spoken
from lattices.core.domains.windows import placement
from lattices.core.host import configs, edits
from lattices.core.link import frames
from lattices.core.pad.manifests import PerformanceManifest
from lattices.surfaces.cli import tree
from lattices.surfaces.launchers.injection import for_codex
from rig.formats import FORMATS, read_as
from rig.outputs import OUTPUTS
from rig.phrases import labelled, understood

#: Of processor time, so that a busy machine does not count.
MOST_SECONDS = 2


class Parser(NamedTuple):
    read: Callable[[bytes], object]
    samples: list[bytes]
    #: The most that can reach it.
    largest: int = 1 << 20
    #: Of the usual number of inputs, for one that runs many programs.
    share: float = 1


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


def check(parser, content):
    """Raises if the parser does anything but answer or refuse, in words that can be sent."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        answer = parser.read(content)
    except LatticesError as error:
        assert error.code != "internal_error" and 0 < len(error.message) < 3000, error.message[:300]
        answer = error.data()
    except TooSlow as error:
        raise AssertionError(f"not done in {MOST_SECONDS} seconds").with_traceback(error.__traceback__) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    msgspec.json.encode(answer)


def _text(read, *samples, largest=1 << 20):
    return Parser(lambda content: read(content.decode(errors="replace")), [each.encode() for each in samples], largest)


def _command_line(text):
    with contextlib.suppress(click.UsageError):
        context = tree.parse(text.split(" "))
        if isinstance(context.command, tree.VerbCommand):
            context.command.params_of(context, 80)


def _hook_event(content):
    try:
        event = msgspec.convert(msgspec.json.decode(content), harnesses.HookEvent)
    except (ValueError, RecursionError):  # the wire refuses it
        return None
    card = cards.card_for(event.tool_name, event.arguments)
    answers = ["yes"] * len(card.questions or ())
    return (
        event.state,
        event.metadata,
        wording.one_line(card.summary),
        harnesses.verdict(event, card, True, None, answers),
    )


def _event(tool, **given):
    fields = {"hook_event_name": "PermissionRequest", "session_id": "s", "tool_name": tool, "tool_input": given}
    return json.dumps(fields).encode()


def _screen(text):
    screen = screens.Screen(text.split("\n"), 4, 1)
    return screen.prompting, screen.has_input_line, screen.draft


def _panes(text):
    """A pane's title, command and folder are whatever its program likes."""
    row = [
        "Pane",
        "%1",
        "7",
        "/dev/pts/1",
        text,
        text,
        text,
        "1",
        "@1",
        "1",
        text,
        "$1",
        "0",
        "/tmp/s",
        text,
        text,
        "0",
    ]
    output = tmux._FIELD.join(row) + tmux._RECORD + "\n"
    (pane,) = tmux.inventory_in(output).panes
    assert pane.title == text
    tmux.inventory_in(output[: len(output) * (len(text) % 10) // 10])  # as when the server is killed
    return tmux.unformatted(text), tmux._quoted(text)


def _search(text):
    return Query.parse(text).snippet(line := f"The quick É fox\n{text}", fold(line))


def _edit(content):
    """An edit changes the one value, in whatever file can be read."""
    path, read = Path("settings.json"), partial(configs.parse, Path("settings.json"), kind=dict[str, object])
    before = read(content)
    if len({each.casefold() for each in before}) == len(before) and not {"KEY", "Key"} & set(before):
        for value in ([1, "é"], None):
            after = read(edits.with_value(path, content, ["key"], value))
            assert after.pop("key", None) == value
            assert repr(after) == repr({name: each for name, each in before.items() if name != "key"})


def _merge(text):
    base = "one\ntwo\n\n- three\n\n"
    merged(text, f"top\n{text[::-1]}", f"{text}\nend")
    return merged(base, text, base + "four")


def _relay_frames(content):
    async def read():
        reader = asyncio.StreamReader()
        reader.feed_data(content)
        reader.feed_eof()
        await frames.read_frames(reader, lambda circuit, message: None)

    asyncio.run(read())


def _soundtrack(content):
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        show = SimpleNamespace(audio=SimpleNamespace(asset=file.name), duration_ms=0, code="invalid_manifest")
        return PerformanceManifest.soundtrack(show, Path("show.json")).rate


_WAV = struct.pack("<4sI8sIHHIIHH4sI8x", b"RIFF", 44, b"WAVEfmt ", 16, 1, 2, 8000, 32000, 4, 16, b"data", 8)
_MARKDOWN = (
    "# Plan\n\n- [x] Run `make -j4` in ~/src/shop/index.ts:7, see https://example.com:80/a\n\n> *a* | b\n> -|-\n"
)
_TEXTS = {
    "command line": _text(
        _command_line,
        "windows place 0x2a left --display 1 --dry-run --json",
        'call windows.list {"desktop":"a"}',
        "capture screenshot --region 0,0,10,10 --max-side=200",
        "layout distribute --window-ids 1,2 --window-ids [3]",
        'browser play [{"do":"open"}]',
        "tile firefox left",
        "search the quick fox --after 2h",
        "settings set gateway.linkTimeout 20",
    ),
    "placement": _text(
        lambda text: placement.frame_in(Rect(0, 0, 1920, 1080), placement.parse(text, {})),
        "top-left",
        "grid:3x2:0,1-2,1",
        "grid:4.16",
        '{"kind":"fractions","x":0.1,"y":0,"w":0.5,"h":1}',
        '{"kind":"grid","columns":3,"rows":2,"column":1,"row":0}',
        '{"kind":"frame","x":1,"y":2,"w":30,"h":40}',
    ),
    "keys": _text(keys.chords, "ctrl+shift+s enter", "Ctrl + plus ctrl++ é F5"),
    "hotkey": _text(lambda text: (Chord.parse(text).for_i3, Chord.parse(text).label), "ctrl+alt+t", "super+;"),
    "browser keys": _text(
        lambda text: list(browser_keys.of_chords(text)), "ctrl+a Enter", "Shift+Tab é", largest=10_000
    ),
    "phrase": _text(understood, *(phrase for phrase, _ in labelled("tuning")[::5]), largest=1000),
    "search query": _text(_search, 'quick "brown fox" OR jump* NOT dog', largest=1000),
    "time": _text(lambda text: times._moment(text), "2.5 hours ago", "2030-01-31T09:00+01:00", "1900000000.5"),
    "address": _text(addresses.completed, "localhost:3000/a?b#c", "https://a:b@example.com", "[::1]:80"),
    "speech": _text(lambda text: list(pieces(spoken(text), 40)), _MARKDOWN, largest=20_000),
    "pin": _text(
        lambda text: markup.html(text, "Plan", lambda address, alt: alt), _MARKDOWN + "```py\nx = 'a'\n```\n![a](b)"
    ),
    "merge": _text(_merge, "one\ntwo\n\n- three\n\n"),
    "agent's screen": _text(_screen, "Working\n❯ fix it\n", "Run it?\n› 1. Yes\n  2. No\nEsc to cancel"),
    "terminal text": _text(lambda text: (discretion.discreet(text), wording.visible(text)), "$ export KEY=sk-abc123\n"),
    "tmux output": _text(_panes, "vim #{a} ##[b] \\; 'c'"),
    "codex flags": _text(lambda text: for_codex(["-c", f"hooks.Stop={text}"]), '[{hooks=[{command="a",timeout=1}]}]'),
    "codex transcript": Parser(
        harnesses.in_codex_transcript, [b'{"payload":{"type":"task_complete","error":{"message":"No"}}}']
    ),
    "hook event": Parser(
        _hook_event,
        [
            _event("Bash", command="make", description="Build"),
            _event("shell", command=["sh", "-c", "make"]),
            _event("Edit", file_path="a", old_string="one\ntwo", new_string="one\n2"),
            _event("apply_patch", command="*** Add File: a\n+b"),
            _event("AskUserQuestion", questions=[{"question": "Which?", "options": [{"label": "A"}]}]),
        ],
    ),
    "wire protocol 1": Parser(
        wire.parse,
        [
            b'{"protocol":1,"type":"state","state":"running","agent":{"backend":"a","session_id":"s"}}',
            b'{"protocol":1,"type":"subscribe_actions","actions":["approve"],"one_shot":true}',
            b'{"protocol":1,"type":"preview","preview_id":"p","state":"error","ttl":1}',
        ],
    ),
    "relay frames": Parser(_relay_frames, [b'1 {"id":1}\n0 \n1 \n']),
    "soundtrack": Parser(_soundtrack, [_WAV]),
    "config edit": Parser(_edit, [b'{\n  "a": [1, 2], // why\n  "key": {"b": "c"},\n  /* so */ "z": 1,\n}\n', b"{}"]),
    **{name: Parser(*each) for name, each in OUTPUTS.items()},
}
NAMES = [*_TEXTS, *FORMATS]


def named(name, folder):
    """Files are written in the folder."""
    return _TEXTS.get(name) or Parser(partial(read_as, name, folder=folder), [FORMATS[name].sample.encode()])
