"""What computer use can do on a desktop, found by trying."""

from collections.abc import Awaitable

from lattices.core.api import LatticesError, Model, job, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Seat
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.operator import LANGUAGES
from lattices.core.domains.computer.views import Views
from lattices.core.host import packages
from lattices.core.host.endpoints import Endpoint
from lattices.core.host.settings import Settings
from lattices.core.host.supervisor import Action


class Capability(Model):
    """`detail` says what was found, or why it does not work and what to do."""

    name: str
    works: bool
    detail: str


class Capabilities(Model):
    desktop: str
    capabilities: list[Capability]


async def _tried(name: str, attempt: Awaitable[str]) -> Capability:
    try:
        return Capability(name, True, await attempt)
    except LatticesError as error:
        return Capability(name, False, str(error))


@job
async def probe(views: Views, seat: Seat, corner: Rect, languages: str) -> list[Capability]:
    async def trees() -> str:
        apps = await views.apps.to(seat)
        if not apps.alive:
            hint = f"It needs a session bus, and: {packages.install_command('at-spi2-core')}"
            raise LatticesError("no_accessibility", "No accessibility bus answers.", hint)
        return f"Apps on the accessibility bus: {len(await apps.pids())}."

    async def pixels() -> str:
        camera = await views.cameras.of(seat)
        async with camera.lock:
            await camera.grab(corner)
        return "A pixel was read."

    async def ocr() -> str:
        await views.reader(languages)
        return f"Tesseract loaded {languages}."

    async def device(name: str) -> str:
        if name not in (await views.hands.to(seat)).capabilities:
            raise LatticesError("unsupported", "The desktop does not offer it.", "Use a hidden desktop.")
        return "The desktop offers it."

    found = [await _tried("accessibility", trees()), await _tried("screenshot", pixels()), await _tried("ocr", ocr())]
    return found + [await _tried(name, device(name)) for name in ("pointer", "keyboard", "clipboard")]


@verb("computer.capabilities", backend="action")
async def capabilities(guard: Guard, action: Action, settings: Settings, endpoint: Endpoint) -> Capabilities:
    """Learn what computer use can do on this desktop, as probed now.

    $ lattices computer capabilities
    """

    async def vision() -> str:
        endpoint.require()
        return "A model is configured; it was not called."

    async def attention() -> str:
        guard.require_attention()
        return "You may take the pointer and keyboard."

    desk = guard.desk
    corner = Rect(desk.display(0).frame.x, desk.display(0).frame.y, 1, 1)
    found = await action.run(probe, desk.seat, corner, settings.get(LANGUAGES))
    found += [await _tried("vision", vision()), await _tried("attention", attention())]
    return Capabilities(desk.system.description, found)
