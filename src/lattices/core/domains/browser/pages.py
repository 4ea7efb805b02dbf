"""Opening and closing pages."""

import hashlib
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, suggest, verb
from lattices.core.api.router import Router
from lattices.core.browser import addresses, looking, opening, profiles
from lattices.core.browser.callers import ProfileName, Screen
from lattices.core.browser.opening import BrowserStatus, Go, Opening, OpenTabs, PageOpened
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.domains.browser.access import Browser, Milliseconds, Page, unclear
from lattices.core.domains.browser.users import EitherPage
from lattices.core.domains.desktop.desks import chosen_desktop

Address = Annotated[str, msgspec.Meta(min_length=1, max_length=2_000_000)]
Length = Annotated[int, msgspec.Meta(ge=100, le=8192)]


class Viewport(Model):
    width: int
    height: int


@verb("browser.open", changes=True, backend="action", positional=("url",))
async def open_page(
    page: EitherPage,
    router: Router,
    hidden: HiddenDesktops,
    url: Address | None = None,
    go: Go | None = None,
    new_tab: bool = False,
    profile: ProfileName | None = None,
    seed: ProfileName | None = None,
    background: bool | None = None,
    wait_ms: Milliseconds = 15_000,
) -> PageOpened:
    """Open a URL in your own browser, with its own cookies; or go back, forward or reload.

    With target user, browser verbs work the person's browser instead.

    profile: Keeps logins.
    seed: Start from a copy of this profile.
    background: false shows it on a hidden desktop, where the person can sign in.
    url: https is assumed.
    go: Instead of a URL.
    new_tab: Keep the current tab as it is.
    wait_ms: The longest to wait for it to load.

    $ lattices browser open localhost:3000
    $ lattices browser open github.com/login --profile work --no-background
    $ lattices browser open --go back
    """
    if (url is None) == (go is None) or (profile and seed):
        raise unclear("Give a url or go, and at most one of profile and seed.")
    if go and (new_tab or profile or seed or page.desktop or background is not None) and not page.users:
        raise unclear("go moves through a tab's history. Give a url to change its profile or show it.")
    url = url and addresses.completed(url)
    if url and not page.caller.local_pages:
        addresses.require_web(url)
    if page.users:
        return await page.users.open(url, go, wait_ms / 1000)
    headed = True if page.desktop else None if background is None else not background
    screen = await _screen(page.call, router, hidden, page.desktop) if headed else None
    page.caller.folder = str(page.folder())
    async with page.runs.step(page.call, {"go": go}) as step:
        opened = await page.run(
            opening.open_page, Opening(url, go, new_tab, wait_ms, _profile(page, profile, seed), headed, screen)
        )
        step.params["url"], step.summary = url and opened.url[:2000], opened.title
        page.connections.browsing[page.call.outsider] = opened.desktop
        return opened


def _profile(browser: Browser, profile: str | None, seed: str | None) -> tuple[str, bool] | None:
    options = browser.caller.options
    if not (folder := (profile or seed) and options.folder_of(profile or seed)):
        return None
    if seed and not (folder / profiles.FILE).exists():
        names = profiles.names(options.profiles)
        hint = suggest(seed, names, "Sign in once with `profile`, which makes it.")
        raise LatticesError("profile_not_found", f"There is no profile {seed!r}.", hint, names)
    return str(folder), not seed


async def _screen(call: Call, router: Router, hidden: HiddenDesktops, desktop: str | None) -> Screen:
    """Always a hidden desktop, so a headed browser can never take the person's focus."""
    if not (name := chosen_desktop(call, desktop)):
        name = f"browser-{hashlib.sha256(call.outsider.encode()).hexdigest()[:6]}" if call.outsider else "browser"
        await router.run("desktop.open", {"name": name, "size": "1280x900"}, call)
    await hidden.wake(name)
    seat = hidden.use(hidden.get(name))
    return Screen(seat.name, seat.env)


@verb("browser.tabs", backend="action", positional=("tab",))
async def tabs(page: EitherPage) -> OpenTabs:
    """List your tabs. Giving `tab` makes it the current one, which other verbs use.

    $ lattices browser tabs
    $ lattices browser tabs t2
    """
    return await (page.users.tabs() if page.users else page.run(opening.tabs))


@verb("browser.close", changes=True, backend="action", positional=("tab",))
async def close(page: Page, scope: Literal["tab", "browser"] = "tab") -> OpenTabs:
    """Close a tab, or your whole browser.

    scope: What to close.

    $ lattices browser close
    $ lattices browser close --scope browser
    """
    left = await page.run(opening.close, scope == "browser")
    if not left.tabs:
        page.connections.browsing.pop(page.call.outsider, None)
    return left


@verb("browser.resize", changes=True, backend="action", positional=("width", "height"))
async def resize(
    page: Page, width: Length | None = None, height: Length | None = None, reset: bool = False
) -> Viewport:
    """Set a tab's viewport size.

    width: In pixels.
    height: In pixels.
    reset: Go back to the default size.

    $ lattices browser resize 390 844
    """
    size = (width, height) if width and height else None
    if bool(size) == reset:
        raise unclear("Give width and height, or reset.")
    return Viewport(*await page.run(looking.resize, size))


@verb("browser.status", backend="action")
async def status(browser: Browser) -> BrowserStatus:
    """See whether your browser runs, and which.

    $ lattices browser status
    """
    return await browser.run(opening.status)
