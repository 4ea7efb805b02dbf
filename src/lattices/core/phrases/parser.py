"""A whole phrase: its clauses, and last perhaps a search or a new name, whose words are the speaker's own."""

import re

from lattices.core.phrases import names
from lattices.core.phrases.clauses import clauses_of
from lattices.core.phrases.meanings import Meaning
from lattices.core.phrases.tokens import words_of
from lattices.core.phrases.typos import mended_tokens
from lattices.core.phrases.world import Intent, UnsureError, World

_QUOTES = "\"'“”‘’ "
_SCREEN = r"(?:my |the )?(?:screens?|windows|history|terminals|everything|everywhere|desktop)"
_SEARCH = (
    rf"(?:(?:search|look|hunt|grep)(?: (?:in |through |on )?{_SCREEN})? for|search|look up|find"
    r"|where (?:did|have) i (?:see|seen|read)|where does it say"
    r"|(?:which|what) (?:window|terminal) (?:mentions|has|says|shows|contains|had))"
)
_LAYER = r"(?:layer|layout|arrangement|setup|desk|windows)"
_SAVE = (
    rf"(?:(?:save|remember|store|snapshot|record)(?: (?:this|these|the|my|it|that|current|window|everything))*"
    rf"(?: {_LAYER})? as(?: an?)?(?: new)?(?: {_LAYER})?(?: called| named)?"
    rf"|(?:create|make|save|add|new)(?: this)?(?: an?)?(?: new)? {_LAYER}(?: from (?:this|these windows))?"
    r" (?:called|named)"
    r"|(?:create|new)(?: an?)?(?: new)? layer|(?:call|name) this (?:layer|layout))"
)
_OF_WINDOWS = re.compile(
    r"\s+(?:from|with|of|out of|using|for) (?:all )?(?:these|those|this|the|my)(?: current| open| visible)?"
    rf"(?: {_LAYER}| screen)?$",
    re.IGNORECASE,
)
_OWN_WORDS = re.compile(
    rf"(?:^|(?<=[\s,;]))(?:(?P<search>{_SEARCH})|{_SAVE}):?\s+(?P<rest>\S.*?)(?:,? (?:please|pls)|, thanks)?[.!?]*$",
    re.IGNORECASE,
)


def parse(text: str, world: World) -> list[Intent]:
    """The steps that a phrase asks for. Raises UnsureError rather than guess, and then none of them is meant."""
    text = re.sub(r"[^\S\n]+", " ", text).strip()
    head, last = _own_words(text, world)
    steps = [step for each in clauses_of(mended_tokens(head, world)) for step in Meaning(each, world).steps()]
    if not (steps or last):
        raise UnsureError("What should be done?")
    placed = [each.slots["wid"] for each in steps if each.intent == "tile_window"]
    if len(set(placed)) < len(placed):
        raise UnsureError("Which window goes where? One was given two places.")
    return steps + last


def _own_words(text: str, world: World) -> tuple[str, list[Intent]]:
    found = _OWN_WORDS.search(text)
    if not found:
        return text, []
    head, rest = text[: found.start()], found["rest"].strip(_QUOTES)
    if not found["search"]:
        rest = _OF_WINDOWS.sub("", rest).strip(_QUOTES)
        if {"and", "then"} & set(words_of(rest)):
            raise UnsureError(f"Is “{rest[:100]}” all the layer's name? Save it last, or by itself.")
        return head, [Intent("create_layer", {"name": rest})]
    if found["search"].casefold() == "find" and _is_on_the_desk(rest, world):
        return text, []
    return head, [Intent("search", {"query": rest})]


def _is_on_the_desk(text: str, world: World) -> bool:
    """To find the pointer or an app's window is to have it pointed out."""
    tokens = [each for each in mended_tokens(text, world) if each.kind != "filler" and each.meaning != "window"]
    if tokens and all(each.meaning == "mouse" for each in tokens):
        return True
    return names.best(words_of(" ".join(each.text for each in tokens)), world.windows)[0] > names.TITLE
