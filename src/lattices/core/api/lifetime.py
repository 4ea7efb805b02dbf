"""When this process started, and the request that it end."""

import asyncio
import time

from lattices.core.api.services import Service


class Lifetime(Service):
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.ending = asyncio.Event()
        self.connections = 0
        self.calls_in_flight = 0

    def busy(self) -> bool:
        return self.calls_in_flight > 0
