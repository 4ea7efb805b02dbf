"""Pairing phones with the web page, and revoking them."""

import time

from msgspec.structs import astuple

from lattices.core.api import Events, LatticesError, Model, verb
from lattices.core.remote import qr
from lattices.core.remote.devices import Device, Devices
from lattices.core.remote.guests import Guests
from lattices.core.web.protocol import PadChanged
from lattices.core.web.site import Site

_SECONDS = 300


class Pairing(Model):
    """An invitation for one phone. `qr` holds `link` as rows of 1 (dark) and 0, with their margin.

    `fingerprint` is null behind a proxy, which has a certificate of its own.
    """

    url: str
    link: str
    pin: str
    expires_at: float
    fingerprint: str | None
    qr: list[str]

    def __str__(self) -> str:
        warning = "The phone will warn that the certificate is self-signed. Its SHA-256 is"
        return "\n".join(
            [
                qr.drawn(self.qr),
                f"Scan this with your phone, or open {self.url} and type the PIN {self.pin[:3]} {self.pin[3:]}.",
                f"It works once, for {_SECONDS // 60} minutes.",
                *([warning, self.fingerprint] if self.fingerprint else []),
            ]
        )


class PairedDevice(Device, kw_only=True):
    """A device, and whether it has the page open."""

    columns = "id name kind address connected last_seen"

    connected: bool


class DeviceList(Model):
    when_none = "Nothing is paired. `lattices web --lan` pairs a phone."

    devices: list[PairedDevice]


class Revoked(Model):
    devices: list[Device]

    def __str__(self) -> str:
        return f"Revoked {', '.join(each.name for each in self.devices) or 'nothing'}."


@verb("pad.pair", changes=True, who="person", listing="rare")
async def pair(site: Site, events: Events) -> Pairing:
    """Pair a phone with the web page, by a QR code or a PIN that works once, for five minutes.

    $ lattices pad pair
    """
    return invite(site, events, by_proxy=True)


def invite(site: Site, events: Events, *, by_proxy: bool) -> Pairing:
    if by_proxy and site.local and site.local.proxy:
        url, invitations, fingerprint = f"{site.local.proxy}/", site.local.proxy_invitations, None
    elif site.lan:
        url, invitations, fingerprint = site.lan.url, site.lan.invitations, site.lan.fingerprint
    else:
        hint = "Run `lattices web --lan`, or `lattices web --proxy URL`."
        raise LatticesError("lan_off", "The page is not served to the network.", hint)
    invitation = invitations.invite(time.time(), _SECONDS)
    assert invitation.pin
    link = f"{url}#code={invitation.code}"
    events.emit(PadChanged())
    return Pairing(url, link, invitation.pin, invitation.expires_at, fingerprint, qr.rows_of(link))


@verb("pad.paired", who="person", listing="rare")
async def list_devices(site: Site, devices: Devices, guests: Guests) -> DeviceList:
    """See which phones and browsers are paired with the web page.

    $ lattices pad paired
    """
    paired, watching = await devices.all(), {each.device.id for each in site.feed.watchers} | guests.present()
    return DeviceList([PairedDevice(*astuple(each), connected=each.id in watching) for each in paired])


@verb("pad.revoke", destructive=True, who="person", positional=("device",), listing="rare")
async def revoke(site: Site, devices: Devices, guests: Guests, device: str | None = None, all: bool = False) -> Revoked:
    """Unpair a phone or browser. Its open pages are cut off at once.

    device: Its id or name, as pad.paired shows them.
    all: Every device, and every link and PIN not yet used.

    $ lattices pad revoke 3fa9c2d1
    $ lattices pad revoke --all
    """
    if all == bool(device):
        raise LatticesError("invalid_params", "It is unclear what to revoke.", "Name a device, or give --all.")
    chosen = [await devices.named(device)] if device else await devices.all()
    for door in filter(None, (site.local, site.lan) if all else ()):
        door.invitations.cancel()
        door.proxy_invitations.cancel()
    if all:
        guests.cancel_invitations()
    await devices.revoke(chosen)
    return Revoked(chosen)
