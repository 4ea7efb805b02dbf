"""Text as it is compared: without case, accents or punctuation, and with room for typing errors."""

import re
import unicodedata
from typing import Any

#: Letters whose stroke or ligature Unicode does not take apart.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
#: Thai, kana and ideographs are written without spaces, so each sign counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_MOST_CORRECTIONS = 8


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold().translate(_PLAIN)
        kept = "".join(each if each.isalnum() else " " for each in parts if unicodedata.category(each)[0] != "M")
        self[code] = folded = f" {kept} " if _UNSPACED.match(kept) else kept
        return folded


_FOLDING = _Folding({ord("\n"): "\n"})


def fold(text: str) -> str:
    """Lower-case words with a space on both sides of each. Lines stay lines."""
    return " " + text.translate(_FOLDING).replace("\n", " \n ") + " "


def origins(line: str) -> list[int] | range:
    """For each character of a folded line after its first, where in the line it came from."""
    if line.isascii():
        return range(len(line))
    return [at for at, each in enumerate(line) for _ in _FOLDING[ord(each)]]


def slips_allowed(word: str) -> int:
    return 0 if len(word) < 4 or word.isdigit() else 1 if len(word) < 8 else 2


def corrections(word: str, known: list[str], most_slips: int) -> list[str]:
    """The known words that are fewest slips away. A slip is a letter missed, added, changed, or two swapped."""
    if not known:
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips_between: Any = OSA.distance  # its overloads do not fit the type of a scorer
    near = process.extract(word, known, scorer=slips_between, score_cutoff=most_slips, limit=_MOST_CORRECTIONS)
    return [each for each, slips, _ in near if slips == near[0][1]]
