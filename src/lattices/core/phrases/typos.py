"""Reading mistyped words of the vocabulary as they were meant."""

import re

from lattices.core.phrases import names
from lattices.core.phrases.tokens import Token, tokens_of
from lattices.core.phrases.vocabulary import MENDABLE
from lattices.core.phrases.world import World

_KNOWN = MENDABLE.split()
_RUN_TOGETHER = re.compile("^(top|bottom|upper|lower)(left|right)$")


def mended_tokens(text: str, world: World) -> list[Token]:
    tokens = list(tokens_of(text, world))
    words = [_mended(each.text, world) if each.kind == "word" else each.text for each in tokens]
    return tokens if words == [each.text for each in tokens] else list(tokens_of(" ".join(words), world))


def _mended(word: str, world: World) -> str:
    """A word that could name something on the desk stays as it is, and so does one with two readings."""
    near = [each for each in _KNOWN if each[0] == word[0] and names.is_typo(word, each)]
    meant = near[0] if len(near) == 1 else _RUN_TOGETHER.sub(r"\1 \2", word)
    if meant == word or word in _KNOWN:
        return word
    return word if names.best([word], world.windows)[0] or names.best([word], world.things())[0] else meant
