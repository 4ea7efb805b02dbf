"""Inputs that are nearly right: samples with a few tokens changed, or with one part repeated until it is huge."""

import re

from hypothesis import strategies as st

_TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*"|[\w.]+|.', re.DOTALL)
_VALUE = re.compile(rb'["\w]')
#: Each can stand where a value did.
_VALUES = (
    *(b"null", b"true", b"0", b"-1", b"0.5", b"1e308", b"1e999", b"NaN", b"-Infinity", b"9" * 20, b"9" * 5000),
    *(b"[]", b"{}", b"[[]]", b"[null]", b'{"":null}', b'{"a":1,"a":[],"A":{}}', b'""', b'" "', b'"nan"', b'"inf"'),
    *(rb'"\u0000"', rb'"\ud800"', rb'"\n"', b'"~nobody9/x"', b'"a{99999999999999999999}"', b'"(?L)("', b'"$x.[...]`"'),
    *(b'"%s"' % each.encode() for each in ("İß", "٣", "²", "日本", "😀", "\u2028")),
    *(
        b"!!binary x",
        b"!!set {a}",
        b"!!omap [a: b]",
        b"&a [*a]",
        b"*a",
        b"? [a]",
        b"<<",
        b"=",
        b"2030-13-45",
        b"9999-12-31",
    ),
    *(b"[" * 300 + b"]" * 300, b"[" * 2000 + b"]" * 2000, b'{"not":[' * 150 + b"{}" + b"]}" * 150),
)
_MARKS = (
    *(bytes([each]) for each in b"\0\t\n\r\x0c\x1b\x7f\xff \"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
    *(each.encode() for each in ("\ufeff", "\x85", "\u2028", "İ", "ß", "²", "٣", "\u0301", "😀")),
    *(b"\xff\xfe", b"\xed\xa0\x80", b"\r\n", b"/*", b"//", b"<%", b"---\n", b"```"),
)
_PLACE = st.integers(0, 9972)
_PIECES = st.sampled_from(_MARKS) | st.sampled_from(_VALUES) | st.text(max_size=4).map(str.encode)
_EDITS = st.one_of(
    st.tuples(st.just("value"), _PLACE, st.sampled_from(_VALUES)),
    st.tuples(st.sampled_from(("insert", "replace", "within")), _PLACE, _PIECES),
    st.tuples(st.sampled_from(("cut", "repeat", "borrow")), _PLACE, _PLACE),
)
#: What makes a regular expression or a recursive descent slow, when there is a lot of it.
_PUMPS = (
    b" ",
    b"\n",
    b"a",
    b"1",
    b"[",
    b'{"a":',
    b"(",
    b'"',
    b"\\",
    b"<%",
    b"/*",
    b"#",
    b"- ",
    b"> ",
    b"*a",
    b"a+",
    b", ",
)


def _edited(samples, number, edits):
    tokens = _TOKEN.findall(samples[number % len(samples)])
    for kind, place, given in edits:
        places = [at for at, each in enumerate(tokens) if kind != "value" or _VALUE.match(each)] or [0]
        at = places[place * 7919 % len(places)]
        old = b"".join(tokens[at : at + 1])
        match kind:
            case "value" | "replace":
                tokens[at : at + 1] = [given]
            case "insert":
                tokens.insert(at, given)
            case "within":
                tokens[at : at + 1] = [_halved(old, given)]
            case "cut":
                del tokens[at : at + 1 + given % 8 if given % 5 else None]
            case "repeat":
                tokens[at:at] = tokens[at : at + 1 + given % 8]
            case "borrow":
                others = _TOKEN.findall(samples[given % len(samples)])
                tokens[at : at + 1] = [others[given * 7919 % len(others)]]
    return b"".join(tokens)


def near(samples):
    return st.builds(_edited, st.just(samples), _PLACE, st.lists(_EDITS, min_size=1, max_size=3))


def swaps(samples, count, chance):
    """So many of these, or all: each odd value in the place of each value, and each mark inside each."""
    split = [_TOKEN.findall(each) for each in samples]
    places = [(tokens, at) for tokens in split for at, token in enumerate(tokens) if _VALUE.match(token)]
    pieces = (*_VALUES, *_MARKS)
    every = range(len(places) * len(pieces))
    for number in chance.sample(every, min(count, len(every))):
        (tokens, at), piece = places[number // len(pieces)], pieces[number % len(pieces)]
        yield b"".join([*tokens[:at], piece if piece in _VALUES else _halved(tokens[at], piece), *tokens[at + 1 :]])


def _halved(token, piece):
    return token[: len(token) // 2] + piece + token[len(token) // 2 :]


def huge(samples, size, chance):
    """Endless, and each of about this size."""
    while True:
        tokens = _TOKEN.findall(chance.choice(samples))
        at = chance.randrange(len(tokens))
        part = chance.choice(_PUMPS) if chance.random() < 0.7 else b"".join(tokens[at : at + chance.randint(1, 6)])
        head, tail = b"".join(tokens[:at]), b"".join(tokens[at:])
        room = size >> chance.choice((0, 0, 5))  # some readers have a smaller limit
        yield head + part * max(1, (room - len(head + tail)) // len(part)) + chance.choice((tail, b"!"))
