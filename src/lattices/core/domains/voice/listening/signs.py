"""Showing the person that the microphone is open, and what came of it: in Blink, or else as a notification."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Literal

from lattices.core.api import Call, LatticesError, Model, Service, job
from lattices.core.api.services import Services
from lattices.core.domains.canvas.blink import Blink
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.voice.listening.commands import QUESTION_SECONDS
from lattices.core.domains.voice.listening.ears import LONGEST
from lattices.core.link.channel import Channel

Tone = Literal["open", "working", "done", "question", "trouble"]
#: Every sign goes by itself, so none stays should the daemon be killed, which also closes the microphone.
_SECONDS: dict[Tone, int] = {"open": 2 * LONGEST, "working": 60, "done": 4, "question": QUESTION_SECONDS, "trouble": 8}
_ICONS = {"question": "dialog-question", "trouble": "dialog-warning"}


class Sign(Model):
    tone: Tone
    title: str
    body: str = ""


@job
async def draw(services: Services, sign: Sign, seconds: int) -> Model:
    from lattices.core.blink.microphone import MicrophoneSign

    services.get(MicrophoneSign).show(sign, seconds)
    return Model()


class Signs(Service):
    def __init__(self, person: PersonsSession, blink: Blink, desks: Desks, receipts: Receipts) -> None:
        self._receipts = receipts
        self._person = person
        self._blink = blink
        self._desks = desks
        self._in_order = asyncio.Lock()
        self._notification = 0
        self._drawn_by: Channel | None = None
        #: Called when Blink ends, and takes the sign with it.
        self.on_lost: Callable[[], object] = lambda: None

    async def show(self, call: Call, sign: Sign) -> bool:
        """Replace the sign before. False when nothing on the person's own desktop can show one."""
        async with self._in_order:
            for way in (self._draw, self._notify):
                with contextlib.suppress(LatticesError):
                    return await way(call, sign)
            return False

    async def hidden_by_lock(self) -> bool:
        with contextlib.suppress(LatticesError):
            return await self._person.locked(await Desk.provide(Call.by_nobody(), self._desks, self._receipts))
        return False

    def soon(self, call: Call, sign: Sign) -> None:
        self._blink.in_background(self.show(call, sign))

    async def _draw(self, call: Call, sign: Sign) -> bool:
        self._blink.require()
        screen = self._blink.at(await self._desks.named(call, None))
        if sign.tone != "open" and self._drawn_by and not screen.running:  # the person has quit it
            return await self._notify(call, sign)
        channel = await screen.connect()
        if channel is not self._drawn_by:
            self._drawn_by = channel
            channel.ended.add_done_callback(lambda _: self.on_lost())
        await screen.run(draw, sign, _SECONDS[sign.tone])
        return True

    async def _notify(self, call: Call, sign: Sign) -> bool:
        bus, icon = await self._person.bus(call), _ICONS.get(sign.tone, "audio-input-microphone")
        insist = _SECONDS[sign.tone] if sign.tone == "open" else 0
        self._notification = await bus.notify(
            sign.title, sign.body, icon=icon, replacing=self._notification, insist=insist
        )
        return bool(self._notification)
