"""A note's Markdown as the HTML that Qt lays out. HTML in the note stays text."""

import contextlib
import functools
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

#: How far a list's text stands from its mark.
INDENT = 22
#: A longer note shows its end, which is where a log's news are.
_MOST_CHARACTERS, _MOST_LINES = 30_000, 600
_MOST_COLOURED, _MOST_CELLS = 8000, 2000
_TASK = re.compile(r"\[([ xX])](?: |$)")
_KINDS = {"Comment": "muted", "Keyword": "blue", "String": "green", "Number": "amber", "Inserted": "green"}
_KINDS |= {"Deleted": "red", "Function": "cyan", "Class": "cyan", "Tag": "blue", "Builtin": "cyan", "Prompt": "muted"}

STYLE = """
p, table { margin-top: 8px; margin-bottom: 8px; }
p.item { margin-top: 3px; margin-bottom: 3px; }
a { color: $blue; text-decoration: none; }
code, pre { font-family: CODE; font-size: 12px; }
code { color: $cyan; }
hr { background-color: $line; }
pre { white-space: pre-wrap; margin: 0; }
td.block { background-color: $ground; padding: 8px 10px; }
td.quote { border-left: 3px solid $line; padding: 0 0 0 10px; color: $muted; }
table.grid { border-collapse: collapse; }
th, td.cell { padding: 4px 8px 4px 0; border-bottom: 1px solid $line; font-size: 13px; }
th { color: $muted; font-weight: 600; font-size: 12px; }
.muted { color: $muted; } .blue { color: $blue; } .green { color: $green; }
.amber { color: $amber; } .red { color: $red; } .cyan { color: $cyan; }
"""
_TAGS = {
    "blockquote_open": '<table width="100%" cellspacing="0"><tr><td class="quote">',
    "blockquote_close": "</td></tr></table>",
    "table_open": '<table class="grid" width="100%" cellspacing="0">',
    "softbreak": "<br>",
    "hardbreak": "<br>",
    "heading_close": "</p>",
}
_HEADINGS = {"h1": 18, "h2": 16}
_PARSER = MarkdownIt("js-default", {"maxNesting": 12})

#: Gives the HTML for a picture's address and its description.
Pictures = Callable[[str, str], str]


def toggled(body: str, line: int) -> str:
    """With the task on a line ticked, or no longer."""
    lines = body.split("\n")
    lines[line] = re.sub(r"\[([ xX])]", lambda box: "[x]" if box[1] == " " else "[ ]", lines[line], count=1)
    return "\n".join(lines)


def html(body: str, title: str, pictures: Pictures) -> str:
    """Tasks link to `task:LINE`, and their boxes and the bullets are the pictures `mark:…`."""
    start = max(
        len(body) - _MOST_CHARACTERS, len(body.rsplit("\n", _MOST_LINES)[0]) * (body.count("\n") >= _MOST_LINES)
    )
    start = (body.find("\n", start) + 1 or start) if start > 0 else 0
    skipped, in_code = body.count("\n", 0, start), ("\n" + body[:start]).count("\n```") % 2
    tokens = _PARSER.parse("```\n" * in_code + body[start:].replace("\r", " "))
    if sum(each.type == "td_open" for each in tokens) > _MOST_CELLS:
        tokens = [Token("code_block", "", 0, content=body[start:])]
    if tokens[1:] and tokens[0].type == "heading_open" and tokens[1].content == title:
        tokens = tokens[3:]
    note = f'<p class="muted"><i>{skipped:,} earlier lines show when you edit.</i></p>' if start else ""
    return note + "".join(_Writer(pictures, skipped - in_code).blocks(tokens))


@functools.lru_cache(64)
def _code(text: str, language: str) -> str:
    spans = escape(text)
    if language and len(text) <= _MOST_COLOURED:
        from pygments.lexers import get_lexer_by_name
        from pygments.util import ClassNotFound

        with contextlib.suppress(ClassNotFound):
            pieces = get_lexer_by_name(language, ensurenl=False).get_tokens(text)
            spans = "".join(_coloured(kind, piece) for kind, piece in pieces)
    return f'<table width="100%" cellspacing="0"><tr><td class="block"><pre>{spans}</pre></td></tr></table>'


def _coloured(kind: Any, text: str) -> str:
    colour = next(filter(None, map(_KINDS.get, kind)), None)
    return f'<span class="{colour}">{escape(text)}</span>' if colour else escape(text)


class _Writer:
    def __init__(self, pictures: Pictures, first_line: int) -> None:
        self._pictures, self._first_line = pictures, first_line
        #: For each open list, the number of its next item, or None for bullets.
        self._lists: list[int | None] = []
        self._quotes = 0

    def blocks(self, tokens: Sequence[Token]) -> list[str]:
        parts = []
        for at, token in enumerate(tokens):
            if token.type.endswith("list_open"):
                self._lists.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            elif token.type.endswith("list_close"):
                self._lists.pop()
            elif token.tag == "blockquote":
                # Each table within a table multiplies the time that Qt takes.
                outermost, self._quotes = self._quotes == (token.nesting < 0), self._quotes + token.nesting
                parts.append(self._tag(token) * outermost)
            elif token.type == "paragraph_open" and self._lists:
                parts.append(self._item(tokens[at + 1], first=tokens[at - 1].type == "list_item_open"))
            elif token.tag != "li":
                parts.append(self._tag(token))
        return parts

    def _item(self, line: Token, *, first: bool) -> str:
        """Qt's own lists have no room for a box, so an item is a paragraph with a hanging mark."""
        opening = (
            f'<p class="item" style="margin-left: {INDENT * len(self._lists)}px; text-indent: {-INDENT * first}px">'
        )
        if not first:
            return opening
        number, words = self._lists[-1], (line.children or [line])[0]
        self._lists[-1] = None if number is None else number + 1
        if words.type != "text" or not (_TASK.match(line.content) and (task := _TASK.match(words.content))):
            return opening + _mark("bullet" if number is None else str(number))
        words.content, done = words.content[task.end() :], task[1] != " "
        link = f'<a href="task:{self._first_line + (line.map or [0])[0]}">{_mark("done" if done else "open")}</a>'
        return opening + link + '<span class="muted">' * done

    def _tag(self, token: Token) -> str:
        match token.type:
            case "inline":
                return "".join(map(self._tag, token.children or ()))
            case "text":
                return escape(token.content)
            case "code_inline":
                return f"<code>{escape(token.content)}</code>"
            case "fence" | "code_block":
                return _code(token.content.removesuffix("\n"), token.info.strip().partition(" ")[0])
            case "image":
                return self._pictures(str(token.attrs["src"]), token.content)
            case "link_open":
                return f'<a href="link:{escape(str(token.attrs["href"]))}">'
            case "heading_open":
                return (
                    f'<p style="font-size: {_HEADINGS.get(token.tag, 14)}px; font-weight: 600; margin: 10px 0 4px 0">'
                )
            case "th_open" | "td_open":
                side = str(token.attrs.get("style", "left")).rpartition(":")[2]
                return f'<{token.tag} align="{side}"' + ' class="cell"' * (token.tag == "td") + ">"
        return _TAGS.get(token.type) or f"<{'/' * (token.nesting < 0)}{token.tag}>"


def _mark(name: str) -> str:
    return f'<img src="mark:{name}" width="{INDENT}" height="18" style="vertical-align: middle">'
