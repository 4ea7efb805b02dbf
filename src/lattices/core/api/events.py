"""Events, sent to the connections that subscribed to them."""

from collections.abc import Callable
from typing import Any, ClassVar

from lattices.core.api.calls import Peer
from lattices.core.api.models import Model
from lattices.core.api.registries import Registry
from lattices.core.api.services import Service, Services

EVENTS: "Registry[type[Event]]" = Registry("event")


class Event(Model):
    """An event's data. A subclass declares the event by setting `event` to its name."""

    event: ClassVar[str]

    def __init_subclass__(cls) -> None:
        EVENTS[cls.event] = cls


class Events(Service):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._subscribers: dict[Peer, set[str]] = {}

    def subscriptions(self, peer: Peer) -> set[str]:
        """The names of the events that a connection gets. Change the set to change them."""
        if peer not in self._subscribers:
            self._subscribers[peer] = set()
            peer.on_close.append(lambda: self._subscribers.pop(peer))
        return self._subscribers[peer]

    def listen(self, hear: Callable[[str, Any], None], *names: str) -> None:
        """Have a service of this process hear these events, for as long as it runs."""
        self.subscriptions(Peer(hear)).update(names)

    def emit(self, event: Event) -> None:
        self.relay(event.event, event)

    def relay(self, name: str, data: object) -> None:
        self._services.wake(name)
        for peer, names in list(self._subscribers.items()):
            if name in names and (not peer.guest or peer.guest.grant.allows(name)):
                peer.notify(name, data)
