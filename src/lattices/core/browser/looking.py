"""Reading a page: its outline, its text, its pixels, its logs and the value of an expression."""

import asyncio
import base64
import struct
from pathlib import Path
from typing import Any

from lattices.core import outline
from lattices.core.api import Model, Picture, Text, job
from lattices.core.browser import elements, scripting, waiting
from lattices.core.browser.elements import Box, Spot
from lattices.core.browser.loading import Since
from lattices.core.browser.sessions import Visit
from lattices.core.browser.tab import PageDialog, Tab
from lattices.core.host.files import write_atomically

TALLEST_PICTURE = 16_384


class PageText(Text):
    """`nextOffset` is the `offset` of the rest, when there is more."""

    tab: str
    url: str
    title: str
    next_offset: int | None = None
    dialog: PageDialog | None = None

    def __str__(self) -> str:
        return "\n".join(
            map(str, filter(None, [f"{self.tab} {self.title!r} {self.url[:300]}", self.dialog, self.text]))
        )


class Evaluated(Model):
    value: Any
    dialog: PageDialog | None = None


@job
async def snapshot(visit: Visit, within: Spot, max_bytes: int, offset: int, find: str | None, urls: bool) -> PageText:
    async with visit.page() as tab:
        world, number = await elements.find(tab, within) if within else (await tab.top(), None)
        budget = {} if find else {"maxBytes": max_bytes, "offset": offset}
        walked = await elements.walk(tab, world, {"number": number, "urls": urls} | budget)
        page = outline.page(walked.nodes, max_bytes, offset, find, beyond=walked.beyond)
        return PageText(page.text, tab.name, tab.shown_url, walked.title[:300], page.next_offset, tab.take_dialog())


@job
async def read(visit: Visit, within: Spot, max_bytes: int, offset: int) -> PageText:
    async with visit.page() as tab:
        world, number = await elements.find(tab, within) if within else (await tab.top(), None)
        title, text = await elements.markdown(tab, world, number)
        part, next_offset = part_of(text, max_bytes, offset)
        return PageText(part, tab.name, tab.shown_url, title[:300], next_offset, tab.take_dialog())


def part_of(text: str, max_bytes: int, offset: int) -> tuple[str, int | None]:
    """The text from a character on that fits a budget, cut at a line's end, and where the rest begins."""
    rest = text[offset:]
    if not max_bytes or len(rest.encode()) <= max_bytes:
        return rest, None
    part = rest.encode()[: max(4, max_bytes - 80)].decode(errors="ignore")
    part = part[: part.rfind("\n", len(part) // 2) + 1 or None]
    end = offset + len(part)
    return f"{part}\n… {len(text) - end} more characters: call again with offset {end}.", end


@job
async def evaluate(visit: Visit, expression: str, on: Spot, wait_ms: int) -> Evaluated:
    async with visit.turn(changing=True):
        tab = await visit.tab()
        async with tab.attending(wait_ms / 1000 + 1):
            element = await elements.find(tab, on) if on else None
            since = Since(tab)
            value = await scripting.evaluate(tab, expression, element, wait_ms / 1000)
            await since.arrive()
            return Evaluated(value, tab.take_dialog())


@job
async def wait(visit: Visit, condition: waiting.Condition, seconds: float) -> str:
    """Other calls go on meanwhile, since one of them may be what it waits for."""
    async with visit.turn():
        tab = await visit.tab()
    async with visit.turn(changing=True, exclusive=False), tab.attending(seconds + 5):
        since = Since(tab)
        await waiting.until(tab, condition, seconds)
        if tab.arriving or condition == waiting.Condition():
            await tab.until(lambda: not tab.arriving)
            await since.rest()
        return tab.shown_url


@job
async def screenshot(visit: Visit, of: Spot, clip: Box | None, full_page: bool, path: str) -> Picture:
    async with visit.page() as tab:
        area = await _area(tab, of, clip, full_page)
        if tab.headed:
            await tab.wire.send("Page.bringToFront")
        content = base64.b64decode(
            (await tab.wire.send("Page.captureScreenshot", optimizeForSpeed=True, **area))["data"]
        )
    write_atomically(Path(path), content, durable=False)
    return Picture(path, *struct.unpack_from(">II", content, 16))


async def _area(tab: Tab, of: Spot, clip: Box | None, full_page: bool) -> dict[str, object]:
    box = await elements.box_of(tab, await elements.find(tab, of)) if of else clip
    view = await (await tab.top()).ask(Box, "viewport")
    if full_page:
        box = clip or Box(**(await tab.wire.send("Page.getLayoutMetrics"))["cssContentSize"])
        box.x, box.y = box.x - view.x, box.y - view.y
    if not box:
        return {}
    beyond = box.x < 0 or box.y < 0 or box.x + box.width > view.width or box.y + box.height > view.height
    size = {"width": min(box.width, TALLEST_PICTURE), "height": min(box.height, TALLEST_PICTURE)}
    return {"clip": {"x": box.x + view.x, "y": box.y + view.y, **size, "scale": 1}, "captureBeyondViewport": beyond}


@job
async def pdf(visit: Visit, path: str, landscape: bool) -> int:
    async with visit.page(120) as tab:
        await (await tab.top()).do("viewport")  # which refuses the pages that agents may not use
        printed = await tab.wire.send(
            "Page.printToPDF", landscape=landscape, printBackground=True, preferCSSPageSize=True
        )
    content = base64.b64decode(printed["data"])
    await asyncio.to_thread(write_atomically, Path(path), content)
    return len(content)


@job
async def resize(visit: Visit, size: tuple[int, int] | None) -> tuple[int, int]:
    async with visit.page() as tab:
        since = Since(tab)
        await tab.resize(size)
        await since.rest(frames=1)
        view = await (await tab.top()).ask(Box, "viewport")
        return round(view.width), round(view.height)
