"""Clearing up after dead owners of browsers."""

import asyncio
import os

from lattices.core.api.services import ALWAYS, Resident
from lattices.core.browser import chrome, claims
from lattices.core.browser.callers import Options


class Sweep(Resident):
    """A client may have a folder of claims of its own: see the verb browser.sweep."""

    resumes_from = ALWAYS

    async def resume(self) -> None:
        await self.clear(Options.of(os.environ))

    async def clear(self, options: Options) -> None:
        claims.sweep(options.claims)
        await asyncio.to_thread(chrome.sweep_scratch)
