"""Looking at a page."""

from datetime import datetime
from typing import Annotated

import msgspec

from lattices.core.api import Count, Model, PathText, Picture, verb
from lattices.core.api.models import RARE
from lattices.core.browser import looking, records
from lattices.core.browser.elements import Box, Spot
from lattices.core.browser.logs import Level
from lattices.core.browser.looking import Evaluated, PageText
from lattices.core.browser.records import Console, NetworkLog
from lattices.core.browser.waiting import Condition
from lattices.core.domains.browser.access import Element, Milliseconds, Page, Ref, Words, unclear
from lattices.core.domains.browser.users import EitherPage
from lattices.core.host.files import output_path

Natural = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]
Script = Annotated[str, msgspec.Meta(min_length=1, max_length=1 << 20)]
PAGE_BYTES = 16_000


class Waited(Model):
    verified: bool
    url: str


class PagePrinted(Model):
    path: str
    bytes: int

    def __str__(self) -> str:
        return self.path


@verb("browser.snapshot", backend="action", positional=("find",))
async def snapshot(
    page: EitherPage,
    find: str | None = None,
    ref: Ref | None = None,
    selector: Words | None = None,
    max_bytes: Natural = PAGE_BYTES,
    offset: Natural = 0,
    urls: bool = False,
) -> PageText:
    """See the page as text, an element a line, each with a [ref] to act on. ref or selector narrows it.

    find: Only elements with this text.
    max_bytes: 0 for all.
    ref: Only this element.
    selector: Only what this CSS selects.
    offset: To go on from an earlier page.
    urls: Show where links lead.

    $ lattices browser snapshot
    $ lattices browser snapshot "sign in"
    """
    if page.users:
        return await page.users.snapshot(Spot(ref, None, selector), max_bytes, offset, find)
    return await page.look(looking.snapshot, Spot(ref, None, selector), max_bytes, offset, find, urls)


@verb("browser.read", backend="action")
async def read(
    page: EitherPage, selector: Words | None = None, max_bytes: Natural = PAGE_BYTES, offset: Natural = 0
) -> PageText:
    """Read the page's main text as Markdown.

    selector: Only what this CSS selects.
    max_bytes: 0 for all.
    offset: To go on from an earlier page.

    $ lattices browser read --max-bytes 0
    """
    if page.users:
        return await page.users.read(Spot(selector=selector), max_bytes, offset)
    return await page.look(looking.read, Spot(selector=selector), max_bytes, offset)


@verb("browser.evaluate", changes=True, backend="action", positional=("expression",))
async def evaluate(page: Page, expression: Script, ref: Ref | None = None, wait_ms: Milliseconds = 30_000) -> Evaluated:
    """Run JavaScript in the page; await works. A function is called, with ref's element.

    expression: Or a function.
    ref: The function's argument.
    wait_ms: The longest that it may run.

    $ lattices browser evaluate document.title
    $ lattices browser evaluate 'link => link.href' --ref e12
    """
    return await page.run(looking.evaluate, expression, Spot(ref), wait_ms)


@verb("browser.wait", backend="action", positional=("contains",))
async def wait(
    page: EitherPage,
    contains: Words | None = None,
    not_contains: Words | None = None,
    url: Words | None = None,
    selector: Words | None = None,
    expression: Script | None = None,
    timeout: Annotated[float, msgspec.Meta(ge=0, le=600)] = 10,
) -> Waited:
    """Wait, up to timeout seconds, for text, part of a URL, an element or a true expression.

    contains: Text to appear.
    not_contains: Text to go.
    url: Part of the address.
    selector: CSS of an element to appear.
    expression: JavaScript to become true.
    timeout: In seconds.

    $ lattices browser wait "Order placed"
    $ lattices browser wait --url /dashboard --timeout 120
    """
    until = Condition(contains, not_contains, url, selector, expression)
    return Waited(
        True, await (page.users.wait(until, timeout) if page.users else page.run(looking.wait, until, timeout))
    )


@verb("browser.screenshot", changes=True, backend="action", positional=("path",))
async def screenshot(
    page: EitherPage,
    of: Element,
    full_page: bool = False,
    clip: Annotated[Box, RARE] | None = None,
    path: PathText | None = None,
) -> Picture:
    """Get a PNG of the viewport, an element or the full page.

    full_page: Beyond the viewport too.
    clip: Only this part, in pixels of the viewport, or with fullPage of the page.
    path: A .png file.

    $ lattices browser screenshot page.png --full-page
    """
    if bool(of.spot) + (full_page or bool(clip)) > (not page.users) or (clip and min(clip.width, clip.height) < 1):
        raise unclear("Give an element, or fullPage and a clip with a size, not both; and none with target user.")
    if page.users:
        return await page.users.screenshot(path)
    return await page.look(looking.screenshot, of.spot, clip, full_page, _output(page, path, ".png"))


@verb("browser.pdf", changes=True, backend="action", positional=("path",), listing="rare")
async def pdf(page: Page, path: PathText | None = None, landscape: bool = False) -> PagePrinted:
    """Print the page to a PDF file.

    path: A .pdf file.
    landscape: Turn the paper.

    $ lattices browser pdf invoice.pdf
    """
    file = _output(page, path, ".pdf")
    return PagePrinted(file, await page.look(looking.pdf, file, landscape))


def _output(page: Page, given: str | None, suffix: str) -> str:
    name = f"page-{datetime.now():%Y%m%d-%H%M%S-%f}{suffix}"
    return str(output_path(page.call.path_to_write(given) if given else page.folder() / name, suffix))


@verb("browser.console", backend="action")
async def console(page: Page, levels: list[Level] | None = None, limit: Count = 50, clear: bool = False) -> Console:
    """Read the tab's console messages and errors.

    levels: Only these.
    limit: How many.
    clear: Then forget them.

    $ lattices browser console --levels error
    """
    return await page.run(records.console, levels or [], limit, clear)


@verb("browser.network", backend="action", positional=("id|find",))
async def network(
    page: Page,
    find: str | None = None,
    failed: bool = False,
    id: int | None = None,
    limit: Count = 50,
    clear: bool = False,
) -> NetworkLog:
    """List the tab's requests; with id, one's headers and response.

    find: Part of a URL.
    failed: Only failures.
    id: One request.
    limit: How many.
    clear: Then forget them.

    $ lattices browser network --failed
    $ lattices browser network 12
    """
    return await page.run(records.network, find or "", failed, limit, id, clear)
