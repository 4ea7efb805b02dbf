"""Profiles, and cookies from a file."""

import asyncio
from collections import Counter
from pathlib import Path

from lattices.core.api import Model, PathText, verb
from lattices.core.browser import cookie_files, opening, profiles
from lattices.core.browser.callers import ProfileName
from lattices.core.domains.browser.access import Browser


class BrowserProfile(Model):
    name: str
    path: str
    current: bool


class BrowserProfiles(Model):
    when_none = "No profiles. `lattices browser open URL --profile NAME` makes one."

    profiles: list[BrowserProfile]


class CookiesImported(Model):
    """`domains` counts the cookies of each. Without a `profile`, they last until the browser closes."""

    imported: int
    expired: int
    domains: dict[str, int]
    dry_run: bool
    profile: str | None = None


@verb("browser.profiles", changes=True, backend="action", positional=("use",))
async def list_profiles(browser: Browser, use: ProfileName | None = None) -> BrowserProfiles:
    """List the profiles that keep logins. `use` switches to one, closing your tabs.

    use: A profile's name.

    $ lattices browser profiles
    $ lattices browser profiles work
    """
    options = browser.caller.options
    chosen = await browser.run(opening.use_profile, str(options.folder_of(use)) if use else None)
    folders = {options.profiles / each for each in profiles.names(options.profiles)} | (
        {Path(chosen)} if chosen else set()
    )
    return BrowserProfiles([BrowserProfile(each.name, str(each), str(each) == chosen) for each in sorted(folders)])


@verb("browser.cookies.import", changes=True, who="person", backend="action", positional=("source",))
async def import_cookies(
    browser: Browser,
    source: PathText,
    into: ProfileName | None = None,
    domains: list[str] | None = None,
    dry_run: bool = False,
) -> CookiesImported:
    """Give a profile the logins in a file of cookies exported from another browser.

    source: A Netscape cookies.txt, or JSON from a cookie extension, Playwright or Selenium.
    into: The profile; by default the one in use.
    domains: Only these and their subdomains.
    dry_run: Only say what would be imported.

    $ lattices browser cookies import cookies.txt --into work --domains github.com
    """
    found = await asyncio.to_thread(cookie_files.read, browser.call.path(source))
    found = cookie_files.of_domains(found, domains) if domains else found
    fresh = [each for each in found if not each.expired]
    folder = str(browser.caller.options.folder_of(into)) if into else None
    if not dry_run:
        folder = await browser.run(opening.add_cookies, fresh, folder)
    counts = Counter(each.domain.lstrip(".") for each in fresh)
    return CookiesImported(len(fresh), len(found) - len(fresh), dict(counts), dry_run, folder and Path(folder).name)
