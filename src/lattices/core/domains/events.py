"""Subscribing to events."""

import contextlib
import fnmatch

from lattices.core.api import Call, Events, LatticesError, Model, suggest, verb
from lattices.core.api.events import EVENTS
from lattices.core.api.grants import Guest
from lattices.core.domains.desktop.desks import Desks


class Subscription(Model):
    """The events that this connection now gets."""

    events: list[str]


def _matching(patterns: list[str] | None) -> set[str]:
    names: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (matches := fnmatch.filter(EVENTS, pattern[:100])):
            hint = suggest(pattern, EVENTS, "api.schema lists them.")
            raise LatticesError("unknown_event", f"No event matches {pattern[:100]!r}.", hint, sorted(EVENTS))
        names.update(matches)
    return names


def _granted(guest: Guest, patterns: list[str] | None) -> set[str]:
    """A pattern stands for those of its events that are granted, and is refused when none is."""
    for pattern in patterns or ["*"]:
        if not any(map(guest.grant.allows, names := _matching([pattern]))):
            guest.require(min(names))
    return set(filter(guest.grant.allows, _matching(patterns)))


@verb("events.subscribe", positional=("events",), listing="stream")
async def subscribe(call: Call, hub: Events, desks: Desks, events: list[str] | None = None) -> Subscription:
    """Hear of changes as they happen, as notifications on this connection.

    events: Names or patterns such as windows.*; every event by default.

    $ lattices events subscribe windows.changed
    """
    wanted = _matching(events) if not call.peer.guest else _granted(call.peer.guest, events)
    subscribed = hub.subscriptions(call.peer)
    subscribed |= wanted
    # A desktop is watched from its first use.
    with contextlib.suppress(LatticesError):
        await desks.window_system(await desks.seat(call, None))
    return Subscription(sorted(subscribed))


@verb("events.unsubscribe", positional=("events",), listing="stream")
async def unsubscribe(call: Call, hub: Events, events: list[str] | None = None) -> Subscription:
    """Stop getting events on this connection.

    events: Names or patterns; every event by default.
    """
    subscribed = hub.subscriptions(call.peer)
    subscribed -= _matching(events)
    return Subscription(sorted(subscribed))
