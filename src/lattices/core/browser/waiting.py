"""Waiting until a page shows something."""

import asyncio
import fnmatch

import msgspec

from lattices.core.api import LatticesError
from lattices.core.browser import elements, scripting
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.tab import Tab


class Condition(msgspec.Struct, omit_defaults=True):
    """All that are given must hold."""

    text: str | None = None
    gone: str | None = None
    url: str | None = None
    selector: str | None = None
    expression: str | None = None


async def until(tab: Tab, condition: Condition, seconds: float) -> None:
    deadline = asyncio.get_running_loop().time() + seconds
    while unmet := await _unmet(tab, condition):
        if asyncio.get_running_loop().time() >= deadline:
            message = f"After {seconds:g} seconds, {unmet}."
            raise LatticesError("timeout", message, "browser.snapshot shows what is there.")
        await elements.next_change(tab)


async def _unmet(tab: Tab, wanted: Condition) -> str | None:
    try:
        await tab.top()
        if wanted.url and wanted.url not in tab.url and not fnmatch.fnmatchcase(tab.url, wanted.url):
            return f"the address is still {tab.shown_url[:200]}"
        if wanted.text and not await _anywhere(tab, "showsText", wanted.text):
            return f"the page does not show {wanted.text[:100]!r}"
        if wanted.gone and await _anywhere(tab, "showsText", wanted.gone):
            return f"the page still shows {wanted.gone[:100]!r}"
        if wanted.selector and not await _anywhere(tab, "showsSelector", wanted.selector):
            return f"nothing visible matches {wanted.selector[:100]!r}"
        return wanted.expression and await scripting.why_false(tab, wanted.expression)
    except ProtocolError:
        return "the page keeps changing"


async def _anywhere(tab: Tab, question: str, about: str) -> bool:
    for world in tab.frames.all():
        if await world.ask(bool, question, about):
            return True
    return False
