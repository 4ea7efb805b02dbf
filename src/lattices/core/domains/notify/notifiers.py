"""The ways to reach the person: an ntfy topic, and a command of their own."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

import msgspec

from lattices.core.api import LatticesError, Model, Service
from lattices.core.host import programs
from lattices.core.host.login import Login
from lattices.core.host.posting import NotPosted, post
from lattices.core.host.settings import Setting, Settings

Occasion = Literal["waiting", "finished", "failed"]
Topic = Annotated[str, msgspec.Meta(pattern=r"^(https?://[^\s/@?#]+(/[^\s/?#]+)*/[A-Za-z0-9_-]{1,64}/?)?$")]
NTFY = Setting[str]("notify.ntfy", Topic, "", "An ntfy topic to notify, as https://SERVER/TOPIC.", secret=True)
TOKEN = Setting[str]("notify.tokenVariable", str, "", "The variable in your login environment with its access token.")
COMMAND = Setting[str](
    "notify.command",
    str,
    "",
    "A shell command to notify with. It gets $LATTICES_TITLE and $LATTICES_BODY.",
    secret=True,
)
_PATIENCE = 15
#: ntfy draws a tag that names an emoji. Its priority 4 vibrates for longer, and 3 is the usual one.
_LOOKS = {"waiting": ("raised_hand", 4), "finished": ("white_check_mark", 3), "failed": ("x", 4)}


class Notification(Model):
    """`url` opens the agent's card, if the page is served to phones."""

    event: Occasion
    title: str
    body: str
    agent: str = ""
    label: str = ""
    url: str = ""


class Notifiers(Service):
    def __init__(self, settings: Settings, login: Login) -> None:
        self._settings = settings
        self._login = login

    def configured(self) -> dict[str, Callable[[Notification], Awaitable[None]]]:
        """Each fails with `notifier_failed`."""
        known = {"ntfy": (NTFY, self._publish), "command": (COMMAND, self._run)}
        return {name: send for name, (setting, send) in known.items() if self._settings.get_or_default(setting)}

    async def _publish(self, told: Notification) -> None:
        server, _, topic = self._settings.get(NTFY).rstrip("/").rpartition("/")
        tag, priority = _LOOKS[told.event]
        body = {"topic": topic, "title": told.title, "message": told.body, "tags": [tag], "priority": priority}
        try:
            # As JSON, which goes to the server's root: headers could not hold every label.
            await post(
                f"{server}/", await self._credentials(), body | ({"click": told.url} if told.url else {}), _PATIENCE
            )
        except NotPosted as why:
            message = f"The ntfy server did not take the notification: {why}."
            raise _failed(message, f"the network, {NTFY.name} and {TOKEN.name}") from None

    async def _credentials(self) -> dict[str, str]:
        if not (variable := self._settings.get(TOKEN)):
            return {}
        if not (token := (await self._login.environment()).get(variable)):
            raise NotPosted(f"{variable} was not set in your login shell when the daemon started")
        return {"Authorization": f"Bearer {token}"}

    async def _run(self, told: Notification) -> None:
        given = {f"LATTICES_{name.upper()}": getattr(told, name) for name in ("event", "title", "body", "label", "url")}
        argv, env = ["/bin/sh", "-c", self._settings.get(COMMAND)], {**await self._login.environment(), **given}
        try:
            done = await programs.run(argv, env, feed=msgspec.json.encode(told) + b"\n", timeout=_PATIENCE)
        except (LatticesError, OSError, ValueError) as error:
            raise _failed(f"The command failed: {getattr(error, 'message', error)}", COMMAND.name) from None
        if done.code:
            raise _failed(f"The command ended with status {done.code}. {done.errors[-300:]}".strip(), COMMAND.name)


def _failed(message: str, what: str) -> LatticesError:
    return LatticesError("notifier_failed", message, f"Check {what}, then run `lattices notify test`.")
