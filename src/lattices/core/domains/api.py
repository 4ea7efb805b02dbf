"""The API's description of itself."""

import re
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, suggest, verb
from lattices.core.api.catalogue import Catalogue, Method, catalogue
from lattices.core.api.models import RARE

_MOST_FOUND = 6


@verb("api.schema", positional=("method",))
async def schema(
    call: Call, method: str | None = None, find: str | None = None, brief: Annotated[bool, RARE] = False
) -> Catalogue:
    """Look up verbs: what each is for, and its parameters. Give `find` or `method`, since all of them are 200 KB.

    method: One verb, such as windows.place, or one domain, such as windows.
    find: Words for what you want to do.
    brief: Leave out the types of results, events and old names.

    $ lattices api schema windows
    """
    whole = catalogue()
    methods = [each for each in whole.methods if not method or f"{each.method}.".startswith(f"{method}.")]
    if method and not methods:
        names = {name for each in whole.methods for name in (each.method, each.method.partition(".")[0])}
        hint = suggest(method, names, "Search them with `find`.")
        raise LatticesError("unknown_method", f"There is no verb or domain {method[:100]!r}.", hint)
    if find:
        methods = _closest(methods, find, bool(call.agent))
    if brief:
        return Catalogue([msgspec.structs.replace(each, result={}) for each in methods], {}, {}, {})
    return msgspec.structs.replace(whole, methods=methods)


def _closest(methods: list[Method], words: str, for_agent: bool) -> list[Method]:
    """A word counts for more when few verbs have it, and again when it is in the name."""
    texts = {each.method: " ".join([each.method, each.use_when, *each.details]).lower() for each in methods}
    scores = dict.fromkeys(texts, 0.0)
    for stem in {word.removesuffix("s") for word in re.findall(r"\w{3,}", words[:200].lower())}:
        having = [name for name, text in texts.items() if stem in text]
        for name in having:
            scores[name] += (1 + (stem in name.lower())) / len(having) ** 0.5
    found = (each for each in methods if scores[each.method] and (each.who == "anyone" or not for_agent))
    return sorted(found, key=lambda each: -scores[each.method])[:_MOST_FOUND]
