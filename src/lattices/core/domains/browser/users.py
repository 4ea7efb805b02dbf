"""The person's own browser. It is worked through the computer verbs, so their leases and refusals hold."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

from lattices.core import outline
from lattices.core.api import LatticesError, Picture
from lattices.core.api.models import RARE
from lattices.core.api.router import Router
from lattices.core.browser.act import PageActed
from lattices.core.browser.elements import Spot
from lattices.core.browser.forms import Entry, truth_of
from lattices.core.browser.looking import PageText, part_of
from lattices.core.browser.opening import Go, OpenTab, OpenTabs, PageOpened
from lattices.core.browser.pointer import Place, Press
from lattices.core.browser.waiting import Condition
from lattices.core.domains.browser.access import Page
from lattices.core.outline import Node

if TYPE_CHECKING:
    from lattices.core.domains.browser.shown import Shown

_BROWSERS = re.compile(r"chrom(e|ium)|firefox|brave|vivaldi|opera|edge|librewolf|epiphany|falkon|^zen", re.IGNORECASE)
_TAG_ROLES = {"a": "link", "img": "image", "input": "textbox", "select": "combobox", "textarea": "textbox", "tr": "row"}
_HISTORY_KEYS = {"back": "alt+left", "forward": "alt+right", "reload": "f5"}


@dataclass
class UsersBrowser:
    """The front browser window of a desktop."""

    page: Page
    router: Router
    desktop: str | None
    lease: str | None

    async def tabs(self) -> OpenTabs:
        seen = await self._look()
        return OpenTabs(
            [
                OpenTab(each.ref, seen.url * (each.ref == seen.tab), each.name, each.ref == seen.tab)
                for each in seen.tabs
            ]
        )

    async def snapshot(self, within: Spot, max_bytes: int, offset: int, find: str | None) -> PageText:
        seen = await self._look()
        part = outline.page(_narrowed(seen.page, within), max_bytes, offset, find)
        return seen.text(part.text, part.next_offset)

    async def read(self, within: Spot, max_bytes: int, offset: int) -> PageText:
        seen = await self._look()
        said = [each for each in _narrowed(seen.page, within) if each.name and each.role != "document"]
        text = "\n".join("## " * (each.role == "heading") + each.name for each in said)
        return seen.text(*part_of(text, max_bytes, offset))

    async def screenshot(self, path: str | None) -> Picture:
        shot = await self._call("capture.screenshot", await self._window(), path=path, lease=None)
        return Picture(shot.path, shot.width, shot.height)

    async def wait(self, until: Condition, seconds: float) -> str:
        if until.url or until.selector or until.expression:
            raise _needs_devtools("Waiting for an address, a selector or an expression")
        texts = {"contains": until.text, "notContains": until.gone}
        verdict = await self._call("computer.verify", await self._window(), **texts, timeout=min(seconds, 120))
        if not verdict.verified:
            raise LatticesError("timeout", str(verdict.evidence), "browser.snapshot shows what is there.")
        return (await self._look()).url

    async def open(self, url: str | None, go: Go | None, seconds: float) -> PageOpened:
        """In a new tab, so that the person loses no page, unless the call names one."""
        wid, leaving, keys = await self._window(), "", _HISTORY_KEYS[go or "reload"]
        if url:
            leaving = (await self._call("browser.shown", wid)).document
            await self._type_address(wid, url)
            # Delete drops whatever the address bar has suggested.
            keys = "delete enter" if self.page.caller.tab else "delete alt+enter"
        await self._call("computer.press", wid, keys=keys)
        seen = await self._call("browser.shown", wid, loadSeconds=seconds, leaving=leaving)
        return PageOpened(seen.tab, seen.url, seen.title, loading=seen.loading)

    async def _type_address(self, wid: int, url: str) -> None:
        if re.search(r"[\x00-\x1f]", url):
            raise LatticesError("invalid_params", "The address holds a control character.", "Remove it.")
        await self._call("computer.press", wid, keys="ctrl+l")
        await self._call("computer.type", wid, text=url, asKeys=True)
        await self._call("computer.verify", wid, contains=url[-100:], timeout=10)  # a busy browser lags behind its keys
        if not (await self._call("browser.shown", wid)).url.startswith(url):
            raise LatticesError("not_typed", "The address bar did not take the address.", "Look at the browser.")

    async def click(self, place: Place, press: Press, modifiers: list[str]) -> PageActed:
        if not isinstance(place, Spot):
            raise _needs_devtools("Clicking a point of the page")
        how = {"button": press.button, "count": press.count, "hold": modifiers}
        return PageActed((await self._call("computer.click", await self._window(), **_named(place), **how)).changed)

    async def fill(self, entries: list[Entry], *, submit: bool) -> PageActed:
        if any(each.upload or len(each.values) != 1 for each in entries):
            raise _needs_devtools("Uploading, or choosing several options,")
        wid = await self._window()
        done = [await self._fill(wid, _named(each.spot), each.values[0]) for each in entries]
        if submit:
            done.append(await self.press(entries[-1].spot, None, "enter"))
        return PageActed(
            "\n".join(each.changed for each in done if each.changed), all(each.verified is not False for each in done)
        )

    async def _fill(self, wid: int, named: dict[str, str | None], value: str) -> PageActed:
        field = await self._call("computer.resolve", wid, **named)
        if field.role not in ("checkbox", "radio"):
            typed = await self._call("computer.type", wid, **named, text=value, replace=True)
            return PageActed(typed.changed, typed.verified)
        if ("checked" in field.states) == (wanted := truth_of(value)):
            return PageActed("", True)
        clicked = await self._call("computer.click", wid, ref=field.ref)
        return PageActed(
            clicked.changed, ("checked" in (await self._call("computer.resolve", wid, ref=field.ref)).states) == wanted
        )

    async def press(self, spot: Spot, text: str | None, keys: str | None) -> PageActed:
        wid = await self._window()
        done = [await self._call("computer.click", wid, **_named(spot), action="focus")] if spot else []
        done += [await self._call("computer.type", wid, text=text, asKeys=True)] if text else []
        done += [await self._call("computer.press", wid, keys=keys)] if keys else []
        return PageActed("\n".join(each.changed for each in done if each.changed))

    async def _look(self) -> "Shown":
        seen: Shown = await self._call("browser.shown", await self._window())
        return seen

    async def _window(self) -> int:
        """With the tab that the call names brought to the front of it."""
        if self.page.caller.origins:
            message = "browser.allowedOrigins is set, and cannot be enforced in the person's own browser."
            raise LatticesError("origin_not_allowed", message, "Leave out `target`, to use your own.")
        windows = (await self._call("windows.list", None, lease=None)).windows
        if not (wid := next((int(each.wid) for each in windows if _BROWSERS.search(each.app)), None)):
            hint = "Ask the person to open one, or leave out `target` to use your own."
            raise LatticesError("window_not_found", "No browser window is open on the desktop.", hint)
        if tab := self.page.caller.tab:
            seen = await self._call("browser.shown", wid)
            if tab not in (names := [each.ref for each in seen.tabs]):
                raise LatticesError(
                    "tab_not_found", f"There is no tab {tab[:40]!r}.", "browser.tabs shows them.", names
                )
            if tab != seen.tab:
                await self._call("computer.click", wid, ref=tab)
        return wid

    async def _call(self, method: str, wid: int | None, **params: object) -> Any:
        given = {"wid": wid, "desktop": self.desktop, "lease": self.lease} | params
        return await self.router.run(
            method, {name: each for name, each in given.items() if each is not None}, self.page.call
        )


@dataclass
class EitherPage(Page):
    """For the verbs that also work the person's browser, which is `users` when that is the target."""

    users: UsersBrowser | None
    desktop: str | None

    @classmethod
    async def provide(  # type: ignore[override]
        cls,
        page: Page,
        router: Router,
        desktop: Annotated[str, RARE] | None = None,
        lease: Annotated[str, RARE] | None = None,
    ) -> Self:
        """The page that a call means.

        desktop: A hidden desktop's name.
        lease: With target user, a lease's token.
        """
        return cls(
            **vars(page), users=UsersBrowser(page, router, desktop, lease) if page.is_users else None, desktop=desktop
        )


def _named(spot: Spot) -> dict[str, str | None]:
    if spot.selector:
        raise _needs_devtools("A CSS selector")
    return {"ref": spot.ref, "label": spot.label}


def _narrowed(nodes: list[Node], within: Spot) -> list[Node]:
    """Accessibility knows no CSS, but a tag's or a role's name can be answered."""
    if within.ref:
        raise _needs_devtools("Narrowing to a ref")
    if not within.selector:
        return nodes
    names = [each.strip() for each in within.selector.split(",")]
    if not all(each.isalnum() for each in names):
        raise _needs_devtools("A selector other than the names of tags or roles")
    roles = {"heading" if re.fullmatch("h[1-6]", each) else _TAG_ROLES.get(each, each) for each in names}
    return [each for each in nodes if each.role in roles]


def _needs_devtools(what: str) -> LatticesError:
    message = f"{what} needs DevTools, which the person's own browser does not offer."
    return LatticesError("unsupported", message, "Use refs, labels and find; or leave out `target`.")
