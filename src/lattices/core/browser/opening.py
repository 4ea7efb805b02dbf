"""Opening, listing and closing tabs, and choosing a session's profile."""

import contextlib
from pathlib import Path
from typing import Literal

import msgspec

from lattices.core.api import LatticesError, Model, job
from lattices.core.browser import finding, loading, profiles
from lattices.core.browser.callers import Screen
from lattices.core.browser.devtools import ProtocolError
from lattices.core.browser.downloads import Download
from lattices.core.browser.loading import ANNOUNCED_SECONDS, Look, Since
from lattices.core.browser.profiles import Cookie, Logins
from lattices.core.browser.session import Profile, Session
from lattices.core.browser.sessions import Visit
from lattices.core.browser.tab import PageDialog, Tab
from lattices.core.browser.worlds import World

Go = Literal["back", "forward", "reload"]


class PageOpened(Model):
    """`status` is HTTP's. `desktop` is the hidden one that shows the page. `loading` means that time ran out first."""

    is_prose = True

    tab: str
    url: str
    title: str
    status: int | None = None
    loading: bool = False
    desktop: str | None = None
    dialog: PageDialog | None = None
    downloads: list[Download] = []

    def __str__(self) -> str:
        notes = [self.dialog, *self.downloads, self.loading and "still loading"]
        notes += [(self.status or 0) >= 400 and f"status {self.status}"]
        notes += [self.desktop and f"`lattices desktop watch {self.desktop}` shows it."]
        return "\n".join([f"{self.tab} {self.title!r} {self.url}", *map(str, filter(None, notes))])


class OpenTab(Model):
    tab: str
    url: str
    title: str
    current: bool


class OpenTabs(Model):
    when_none = "No tabs. `lattices browser open URL` opens one."

    tabs: list[OpenTab]


class BrowserStatus(Model):
    """The caller's own browser. `sessions` counts everyone's."""

    running: bool
    sessions: int
    executable: str | None = None
    version: str | None = None
    pid: int | None = None
    tabs: int | None = None
    profile: str | None = None
    desktop: str | None = None
    debug_port: int | None = None
    claims: list[str] = []


class Opening(msgspec.Struct):
    url: str | None
    go: Go | None
    new_tab: bool
    wait_ms: int
    #: A profile's folder, and whether logins are kept in it. By default the session's stays.
    profile: tuple[str, bool] | None
    #: Whether to show it, on `screen`. By default it stays as it is.
    headed: bool | None
    screen: Screen | None


@job
async def open_page(visit: Visit, opening: Opening) -> PageOpened:
    async with visit.turn(changing=True):
        tab = await (_tab_for(visit, opening) if opening.url else visit.tab())
        visit.session.current, downloads = tab, visit.context.downloads
        visit.aim_downloads()
        since, begun, seconds = Since(tab), downloads.count, opening.wait_ms / 1000
        title = await _load(visit, tab, opening)
        if since.became_download:
            await tab.until(lambda: downloads.count > begun, 2 * ANNOUNCED_SECONDS)
            await tab.until(lambda: not downloads.running, seconds)
        status = tab.document.status if tab.document and tab.document is not since.document else None
        desktop = visit.session.setup.desktop if visit.session.setup else None
        late = tab.arriving and not tab.dialog
        return PageOpened(
            tab.name, tab.shown_url, title[:300], status, late, desktop, tab.take_dialog(), downloads.take()
        )


async def _tab_for(visit: Visit, opening: Opening) -> Tab:
    session, setup = visit.session, visit.session.setup
    if opening.profile:
        session.profile = Profile(Path(opening.profile[0]), opening.profile[1])
    screen = opening.screen
    if opening.headed is None and session.context and setup and setup.desktop:
        screen = Screen(setup.desktop, dict(setup.launch.seat))
    context = await visit.start(screen, _profile_of(visit))
    tab = None if opening.new_tab else visit.chosen()
    if tab and tab.stuck:
        await context.close_tab(tab)
        return await context.new_tab()
    if tab and tab.dialog and tab.dialog.type != "beforeunload":
        tab.dialog = None
        tab.wire.send("Page.handleJavaScriptDialog", accept=False)
    return tab or await context.new_tab()


def _profile_of(visit: Visit) -> Profile | None:
    folder = visit.caller.options.folder_of(None)
    return visit.session.profile or (Profile(folder, keeps=True) if folder else None)


async def _load(visit: Visit, tab: Tab, opening: Opening) -> str:
    """The title of the page that it reaches."""
    commits, blocked = tab.commits, tab.dialog
    try:
        async with tab.attending(opening.wait_ms / 1000):
            looks = await (loading.go(tab, opening.url) if opening.url else _travel(tab, opening.go or "reload"))
            if looks:
                return next(iter(looks.values())).title
    except LatticesError as error:
        if error.code == "person_only":
            await visit.context.close_tab(tab)
        if error.code == "page_loading" and tab.commits == commits:
            tab.wire.send("Page.stopLoading")
            hint = "See whether its server is stuck, or raise waitMs."
            raise LatticesError("timeout", f"The server did not answer within {opening.wait_ms} ms.", hint) from None
        if blocked or error.code not in ("dialog_open", "page_loading"):
            raise
    return (await visit.context.titles()).get(tab.target, "")


async def _travel(tab: Tab, go: Go) -> dict[World, Look]:
    since = Since(tab)
    if go == "reload":
        await tab.wire.send("Page.reload")
    else:
        history = await tab.wire.send("Page.getNavigationHistory")
        index = history["currentIndex"] + (1 if go == "forward" else -1)
        if not 0 <= index < len(history["entries"]) or (index == 0 and history["entries"][0]["url"] == "about:blank"):
            raise LatticesError("no_history", f"There is no page to go {go} to.", "Give browser.open a url.")
        await tab.wire.send("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])
    await tab.until(lambda: tab.loads > since.loads or tab.arriving or tab.url != since.url, ANNOUNCED_SECONDS)
    looks = await since.rest()
    if failure := since.failure():
        raise failure
    return looks


@job
async def tabs(visit: Visit) -> OpenTabs:
    """Naming a tab makes it the current one."""
    if tab := visit.chosen():
        visit.session.current = tab
        if visit.caller.tab:
            tab.wire.send("Page.bringToFront")
    return await _listed(visit.session, tab)


async def _listed(session: Session, current: Tab | None) -> OpenTabs:
    if not (context := session.context):
        return OpenTabs([])
    titles, secrets = await context.titles(), session.family.secrets
    titles = {target: secrets.out_of_url(title)[:300] for target, title in titles.items()}
    return OpenTabs(
        [OpenTab(each.name, each.shown_url, titles.get(each.target, ""), each is current) for each in context.tabs]
    )


@job
async def close(visit: Visit, whole: bool) -> OpenTabs:
    """It does not wait for its turn, so it also ends a call that is stuck. Cookies last until the whole is closed."""
    session = visit.session
    if whole:
        await session.in_background(session.stop())
    elif tab := visit.chosen():
        with contextlib.suppress(LatticesError, ProtocolError):
            await session.save()
        await visit.context.close_tab(tab)
    visit.caller.tab = None
    session.current = visit.chosen()
    return await _listed(session, session.current)


@job
async def use_profile(visit: Visit, folder: str | None) -> str | None:
    """The folder of the profile that is now in use. Changing it closes the session's tabs."""
    session = visit.session
    if folder:
        async with visit.turn():
            session.profile = Profile(Path(folder), keeps=True)
            if session.setup and session.setup.profile != session.profile:
                await session.in_background(session.stop())
            profiles.update(Path(folder), Logins(), Logins())
    profile = _profile_of(visit)
    return str(profile.folder) if profile else None


@job
async def add_cookies(visit: Visit, cookies: list[Cookie], folder: str | None) -> str | None:
    """Into a profile, by default the session's. With none, into its browser alone. Gives the profile's folder."""
    async with visit.turn():
        own = _profile_of(visit)
        into = Path(folder) if folder else own.folder if own and own.keeps else None
        if into:
            profiles.update(into, Logins(), Logins(cookies=cookies))
        if not into:
            await (visit.session.context or await visit.start(None, own)).add_cookies(cookies)
        elif visit.session.context and own and own.folder == into:
            await visit.context.add_cookies(cookies)
        return str(into) if into else None


@job
async def status(visit: Visit) -> BrowserStatus:
    session, profile = visit.session, _profile_of(visit)
    found = BrowserStatus(bool(session.context), sum(bool(each.context) for each in visit.sessions.all.values()))
    found.profile = profile.folder.name if profile else None
    if session.context and session.setup:
        chrome = session.context.chrome
        found.executable, found.version, found.pid = chrome.launch.executable, chrome.version, chrome.pid
        found.tabs, found.desktop, found.debug_port = (
            len(session.context.tabs),
            session.setup.desktop,
            chrome.launch.debug_port,
        )
        found.claims = [str(each) for each in session.claims.values() if each]
    else:
        with contextlib.suppress(LatticesError):
            env = await visit.sessions.login.environment()
            found.executable = finding.executable(visit.caller.options.chrome_app, env, headed=False)
    return found
