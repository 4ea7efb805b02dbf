"""Pairing a tablet with the deck's page."""

from lattices.core.api import Model, verb
from lattices.core.domains.pad.serving import listen
from lattices.core.remote import qr
from lattices.core.remote.guests import DECK, Guests, checked
from lattices.core.web.protocol import DECK_PATH
from lattices.core.web.site import Port, Site

_SECONDS = 300


class DeckInvitation(Model):
    """An invitation for one deck. `fingerprint` and `qr` are null when the page is served to this computer only."""

    url: str
    link: str
    pin: str
    grant: list[str]
    expires_at: float
    fingerprint: str | None
    qr: list[str] | None

    def __str__(self) -> str:
        terms = f"It works once, for {_SECONDS // 60} minutes, with the grant {', '.join(self.grant) or 'none'}."
        if not self.qr:
            return f"On this computer, open {self.link}\n{terms}\n`lattices deck pair --lan` pairs a tablet."
        return (
            f"{qr.drawn(self.qr)}\n"
            f"Scan this with your tablet, or open {self.url} and type the PIN {self.pin[:3]} {self.pin[3:]}.\n{terms}\n"
            f"The tablet will warn that the certificate is self-signed. Its SHA-256 is\n{self.fingerprint}"
        )


@verb("deck.pair", changes=True, who="person", listing="rare")
async def pair(
    site: Site,
    guests: Guests,
    lan: bool = False,
    grant: list[str] | None = None,
    address: str | None = None,
    port: Port | None = None,
    lan_port: Port | None = None,
) -> DeckInvitation:
    """Make a tablet or a browser a cockpit for this desk. It serves the web page, as pad.serve does.

    lan: Invite a tablet on the local network, over TLS, and not a browser on this computer.
    grant: What it may do, as for gateway.grant; by default deck: read, arrange, launch and voice.
    address: This computer's private address to use, such as a VPN's. Implies lan.
    port: As for pad.serve.
    lan_port: As for pad.serve.

    $ lattices deck pair --lan
    $ lattices deck pair --lan --grant read
    """
    entries = checked(["deck"] if grant is None else grant)
    async with site.turn:
        await listen(site, lan or None, address, port, lan_port)
        door = site.lan if lan or address else site.local
    invitation = guests.invite(DECK, _SECONDS, entries)
    assert door and invitation.pin
    url = door.url.removesuffix("/") + DECK_PATH
    link = f"{url}#code={invitation.code}"
    rows = qr.rows_of(link) if door.fingerprint else None
    return DeckInvitation(url, link, invitation.pin, entries, invitation.expires_at, door.fingerprint, rows)
