"""The API's description of itself."""

import msgspec

from lattices.core.api import LatticesError, suggest, verb
from lattices.core.api.catalogue import Catalogue, catalogue


@verb("api.schema", positional=("method",))
async def schema(method: str | None = None, brief: bool = False) -> Catalogue:
    """Look up verbs: what each is for, and its parameters.

    method: One verb, such as windows.place, or one domain, such as windows.
    brief: Leave out the types of results, events and old names.

    $ lattices api schema windows
    """
    whole = catalogue()
    methods = [each for each in whole.methods if not method or f"{each.method}.".startswith(f"{method}.")]
    if method and not methods:
        names = {name for each in whole.methods for name in (each.method, each.method.partition(".")[0])}
        hint = suggest(method, names, "Leave out `method` to see them all.")
        raise LatticesError("unknown_method", f"There is no verb or domain {method[:100]!r}.", hint)
    if brief:
        return Catalogue([msgspec.structs.replace(each, result={}) for each in methods], {}, {}, {})
    return msgspec.structs.replace(whole, methods=methods)
