"""Placing the window that a search finds."""

from typing import Annotated, cast

import msgspec

from lattices.core.api import Call, verb
from lattices.core.api.router import Router
from lattices.core.domains.history.receipts import one_request
from lattices.core.domains.search.scope import Scope
from lattices.core.domains.windows.moving import Placed
from lattices.core.domains.windows.placement import Placement


@verb("search.place", changes=True, positional=("query", "placement"), listing="rare")
async def place(
    call: Call,
    router: Router,
    scope: Scope,
    query: Annotated[str, msgspec.Meta(min_length=1)],
    placement: Placement = "bottom-right",
    display: int | None = None,
) -> Placed:
    """Find a window by its app, title, session or terminal text, bring it to this space and place it.

    query: As for search.query.
    placement: As for windows.place.
    display: From 0; by default the window's own.

    $ lattices place invoice left
    """
    here = {"desktop": scope.desktop}
    sought = {"query": query, "sources": ["windows", "sessions", "terminals"], "wid": True}
    target = here | {"wid": (await router.run("search.query", here | sought, call)).results[0].wid}
    placing = target | {"placement": placement, "display": display}
    # A placement that makes no sense must fail before the window is raised.
    await router.run("windows.place", placing | {"dryRun": True}, call)
    with one_request():
        await router.run("windows.present", target, call)
        return cast(Placed, await router.run("windows.place", placing, call))
