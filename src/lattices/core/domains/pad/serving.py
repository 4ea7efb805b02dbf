"""Serving the web page."""

import time

from lattices.core.api import Call, Events, LatticesError, Model, verb
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.pad.midi import MidiStatus
from lattices.core.domains.pad.pairing import Pairing, pair
from lattices.core.domains.pad.surfaces import Surfaces
from lattices.core.host import programs
from lattices.core.remote import addresses
from lattices.core.web.site import Port, Site

_LINK_SECONDS = 3600


class Served(Model):
    """`url` lets a browser on this computer in, as the administrator, for an hour."""

    url: str
    pairing: Pairing | None = None

    def __str__(self) -> str:
        here = f"On this computer, open {self.url}\nThe daemon serves the page until `lattices pad close`."
        return f"{self.pairing}\n\n{here}" if self.pairing else f"{here}\n`lattices web --lan` pairs a phone."


class PadStatus(Model):
    """Where the page is served. `invited` is true while a phone's code or PIN can be used.

    `midi` is there between pad.connect and pad.disconnect, and `playing` during a Demo or a Show.
    """

    serving: bool
    pages: int
    url: str | None = None
    lan_url: str | None = None
    fingerprint: str | None = None
    invited: bool | None = None
    problem: str | None = None
    midi: MidiStatus | None = None
    earcons: bool = False
    sound_problem: str | None = None
    playing: str | None = None


def _lan_address(lan: bool | None, last: str | None) -> str | None:
    if lan is not False and last and addresses.is_ours(last):
        return last
    return addresses.on_the_lan() if lan else None


async def listen(site: Site, lan: bool | None, address: str | None, port: int | None, lan_port: int | None) -> None:
    """Serve the page, keeping as they were the options that are None. The caller holds the site's turn."""
    if address and lan is False:
        raise LatticesError("invalid_params", "An address is only used with lan.", "Leave one of them out.")
    plan = site.plan
    plan.serving = True
    plan.port = plan.port if port is None else port
    plan.lan_port = plan.lan_port if lan_port is None else lan_port
    plan.lan_address = address or _lan_address(lan, plan.lan_address)
    await site.follow(plan)


@verb("pad.serve", changes=True, who="person", listing="rare")
async def serve(
    call: Call,
    site: Site,
    events: Events,
    desks: Desks,
    lan: bool | None = None,
    address: str | None = None,
    port: Port | None = None,
    lan_port: Port | None = None,
    open: bool = False,
) -> Served:
    """Serve the web page, to answer agents from a browser or a phone, and get the link that opens it.

    It is served until pad.close, also after a restart of the daemon. Options left out stay as they were.

    lan: Also serve it to the local network, over TLS, and invite a phone.
    address: This computer's private address to use for that, such as a VPN's. Implies lan.
    port: On loopback; at first 8765. 0 picks a free one.
    lan_port: On the network; at first 8766. 0 picks a free one.
    open: Open the link in your browser.

    $ lattices web --open
    $ lattices web --lan
    """
    async with site.turn:
        await listen(site, lan, address, port, lan_port)
        assert site.local
        url = f"{site.local.url}#code={site.local.invitations.hold_open(time.time(), _LINK_SECONDS).code}"
        served = Served(url, await pair(site, events) if lan or address else None)
    if open:
        env = await desks.environment(await desks.named(call, None))
        await programs.launch([programs.require("xdg-open", env), url], env)
    return served


@verb("pad.close", changes=True, who="person", listing="rare")
async def close(site: Site, surfaces: Surfaces) -> PadStatus:
    """Stop serving the web page. Paired devices stay paired.

    $ lattices pad close
    """
    await site.stop_serving()
    return await status(site, surfaces)


@verb("pad.status", listing="rare")
async def status(site: Site, surfaces: Surfaces) -> PadStatus:
    """See whether the web page is served, a MIDI pad connected and the earcons on.

    $ lattices pad status
    """
    async with site.turn:
        status = PadStatus(bool(site.local), len(site.feed.watchers), problem=site.problem)
        playing, status.midi = surfaces.view().playing, surfaces.midi.status()
        status.earcons, status.sound_problem = surfaces.speaker.on, surfaces.speaker.problem
        status.playing = playing.kind if playing else None
        if site.local:
            status.url = site.local.url
        if site.lan:
            status.lan_url, status.fingerprint = site.lan.url, site.lan.fingerprint
            status.invited = bool(site.lan.invitations.current(time.time()))
        return status
