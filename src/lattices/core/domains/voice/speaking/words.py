"""Markdown, code, paths and URLs, as a person would read them aloud. No I/O."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ESCAPES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_TAGS = re.compile(r"</?(?:a|b|i|p|br|em|hr|div|img|kbd|sub|sup|code|span|strong|details|summary)(?: [^<>]{0,500})?/?>")
_AROUND = re.compile(r"([(\[{<\"'“‘]*)(.*?)([)\]}>\"'”’.,;:!?]*)")
_URL = re.compile(r"(?:[a-z][a-z+]*://(?:[^/@]*@)?(?:www\.)?|www\.)([\w.-]+)(?::(\d+))?", re.IGNORECASE)
_FILE = re.compile(r"(.*\.[A-Za-z][A-Za-z\d]{0,9}|.*/[^:]*)(?::(\d+)(?::\d+)?)?")
_ROOTED = re.compile(r"(?:file://|~|\.{1,2})?/")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z\d]*$")
_INITIALS = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_HASH = re.compile(r"(?=.*\d.*\d)(?=.*[a-f])(?:[\da-f]{7,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_DOT = re.compile(r"(?<!\.)\.(?=[A-Za-z_])")
_SIGNS = {
    **dict.fromkeys(("->", "=>", "→"), "to"),
    **dict.fromkeys(("&", "&&"), "and"),
    **dict.fromkeys(("-", "--", "—", "–", "|"), ","),
    "||": "or",
    "==": "equals",
    "!=": "is not",
    "<": "less than",
    ">": "more than",
    "<=": "at most",
    ">=": "at least",
    "[x]": "Done:",
    "e.g.": "for example",
    "i.e.": "that is",
    "vs.": "versus",
}
#: The only emoji that are said, since a list of checks means nothing without them.
_VERDICTS = dict.fromkeys("✅✓✔☑", " OK ") | dict.fromkeys("❌❎✗✘✖", " not OK ")
#: File names that say nothing without their folder's.
_GENERIC = ("index", "init", "__init__", "mod")
_LONGEST_WORD = 200
_LONGEST_CODE_READ = 60
_ENDS = tuple(".!?:;,…。！？")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Indented prose and lines such as "[error]: refused" are to be heard, though Markdown makes more of them.
    return MarkdownIt("js-default").disable(["code", "reference"])


def spoken(text: str) -> list[str]:
    """The paragraphs to say, each with punctuation at its end. There are none when it holds no word."""
    plain = (_in_words(block) for block in _blocks(_markdown().parse(_ESCAPES.sub("", text))))
    return [each if each.rstrip("\"')”’").endswith(_ENDS) else f"{each}." for each in plain if re.search(r"\w", each)]


def _blocks(tokens: "list[Token]") -> Iterator[str]:
    cells: list[str] | None = None
    for token in tokens:
        if token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield ", ".join(filter(None, cells or ()))
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(_inline(token))
        elif token.type == "inline":
            yield _inline(token)
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info},"
        elif token.type == "fence":
            yield _code_block(token.content.strip(), token.info)


def _inline(token: "Token") -> str:
    parts = []
    for child in token.children or ():
        if child.type.endswith("break"):
            parts.append(" ")
        elif child.type == "code_inline":
            parts.append(_code(child.content))
        else:
            parts.append(_TAGS.sub(" ", child.content))
    return "".join(parts)


def _code(code: str) -> str:
    return re.sub(r"(?<!\S)--?(?=[A-Za-z])", "dash ", code.removeprefix("$ ").replace("()", ""))


def _code_block(code: str, language: str) -> str:
    lines = code.count("\n") + 1
    if lines == 1 and len(code) <= _LONGEST_CODE_READ:
        return _code(code)
    kind = " ".join([*language.split()[:1], "code"])
    return f"{lines} lines of {kind}" if lines > 1 else f"A line of {kind}"


def _in_words(block: str) -> str:
    words = (_word(each) for each in "".join(map(_audible, block)).split())
    return " ".join(" ".join(words).split()).replace(" ,", ",").lstrip(", ")


def _audible(character: str) -> str:
    """Emoji would be read by their long names."""
    silent = unicodedata.category(character) in ("Cc", "So", "Co", "Cs") and character != "°"
    return _VERDICTS.get(character, " ") if silent or character in "\ufe0f\ufeff" else character


def _word(word: str) -> str:
    if word.lower() in _SIGNS:
        return _SIGNS[word.lower()]
    if len(word) > _LONGEST_WORD:
        link = _URL.match(word.lstrip("(<"))
        return _link(link) if link else "a long string" if word.isascii() else word
    parts = _AROUND.fullmatch(word.replace("()", ""))
    assert parts
    before, core, after = parts.groups()
    return re.sub(r"[\[\]{}<>]", "", before) + _core(core) + re.sub(r"[\[\]{}<>]", "", after)


def _core(word: str) -> str:
    if link := _URL.match(word):
        return _link(link)
    if _HASH.fullmatch(word):
        return " ".join(word[:4].upper())
    if _INITIALS.fullmatch(word):
        return word
    if (file := _FILE.fullmatch(word)) and (_ROOTED.match(word) or _EXTENSION.search(file[1])):
        return _path(file[1]) + (f", line {file[2]}" if file[2] else "")
    return _name(word)


def _link(link: re.Match[str]) -> str:
    return f"a link to {link[1].strip('.').replace('.', ' dot ')}" + (f" port {link[2]}" if link[2] else "")


def _path(path: str) -> str:
    *folders, name = path.rstrip("/").split("/")
    if any(folders) and name.partition(".")[0] in _GENERIC:
        return f"{_name(name)} in {_name(folders[-1])}"
    return _name(name)


def _name(word: str) -> str:
    """An identifier or a file's name."""
    return re.sub(r"::|[_*`|\\{}\[\]<>()]+", " ", _HUMP.sub(" ", _DOT.sub(" dot ", word))).strip()
