"""Serving the web page."""

import re
import time

from lattices.core.api import Call, Events, LatticesError, Model, verb
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.pad.midi import MidiStatus
from lattices.core.domains.pad.pairing import Pairing, invite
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
    proxy_url: str | None = None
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


def _origin(proxy: str) -> str | None:
    """As a browser spells it."""
    if proxy == "off":
        return None
    if not (parts := re.fullmatch(r"(https?)://([a-z0-9.-]{1,253}|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?", proxy.lower())):
        hint = "Write it as https://box.example.ts.net, with no path, or say off."
        raise LatticesError("invalid_params", f"{proxy[:100]!r} is no proxy's address.", hint)
    return parts[0].removesuffix("/").removesuffix(":443" if parts[1] == "https" else ":80")


async def listen(
    site: Site, lan: bool | None, address: str | None, port: int | None, lan_port: int | None, proxy: str | None = None
) -> None:
    """Serve the page, keeping as they were the options that are None. The caller holds the site's turn."""
    if address and lan is False:
        raise LatticesError("invalid_params", "An address is only used with lan.", "Leave one of them out.")
    plan = site.plan
    plan.serving = True
    plan.port = plan.port if port is None else port
    plan.lan_port = plan.lan_port if lan_port is None else lan_port
    plan.lan_address = address or _lan_address(lan, plan.lan_address)
    plan.proxy = plan.proxy if proxy is None else _origin(proxy)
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
    proxy: str | None = None,
    open: bool = False,
) -> Served:
    """Serve the web page, to answer agents from a browser or a phone, and get the link that opens it.

    It is served until pad.close, also after a restart of the daemon. Options left out stay as they were.

    lan: Also serve it to the local network, over TLS, and invite a phone.
    address: This computer's private address to use for that, such as a VPN's. Implies lan.
    port: On loopback; at first 8765. 0 picks a free one.
    lan_port: On the network; at first 8766. 0 picks a free one.
    proxy: The address at which a reverse proxy offers the loopback port, or off. Invites a phone there.
    open: Open the link in your browser.

    $ lattices web --open
    $ lattices web --lan
    $ lattices web --proxy https://box.example.ts.net
    """
    async with site.turn:
        await listen(site, lan, address, port, lan_port, proxy)
        assert site.local
        url = f"{site.local.url}#code={site.local.invitations.hold_open(time.time(), _LINK_SECONDS).code}"
        by_proxy = bool(proxy and site.local.proxy)
        served = Served(url, invite(site, events, by_proxy=by_proxy) if lan or address or by_proxy else None)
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
        if site.local and site.local.proxy:
            status.proxy_url = site.phone_url
            status.invited = status.invited or bool(site.local.proxy_invitations.current(time.time()))
        return status
