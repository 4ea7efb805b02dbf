"""This computer's address on a private network, and who is at the other end of a loopback connection."""

import ipaddress
import socket
import sys

from lattices.core.api import LatticesError
from lattices.core.host.sockets import tcp_sockets

# Wired and wireless interfaces, which leaves out bridges, containers and tunnels.
_PHYSICAL = ("wl", "en", "eth")


def private(address: str) -> str:
    """The address, if it is one that the internet cannot reach."""
    try:
        parsed = ipaddress.IPv4Address(address)
    except ValueError:
        raise LatticesError(
            "invalid_params", f"{address[:100]!r} is no IPv4 address.", "`ip address` shows yours."
        ) from None
    if parsed.is_global or parsed.is_unspecified or parsed.is_multicast:
        hint = "Name this computer's address on a home network or a VPN."
        raise LatticesError("invalid_params", f"{address} is not an address on a private network.", hint)
    return address


def is_ours(address: str) -> bool:
    """False once this computer has left the network that gave it the address."""
    with socket.socket() as probe:
        try:
            probe.bind((private(address), 0))
        except OSError:
            return False
    return True


def on_the_lan() -> str:
    import psutil

    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    return likeliest(
        {
            name: each.address
            for name, addresses in psutil.net_if_addrs().items()
            for each in reversed(addresses)
            if name in up and each.family == socket.AF_INET
        }
    )


def likeliest(interfaces: dict[str, str]) -> str:
    """The private address that a phone is likeliest to reach: on Wi-Fi, or else on a cable."""
    parsed = {name: ipaddress.IPv4Address(address) for name, address in interfaces.items()}
    usable = {name: str(each) for name, each in parsed.items() if not (each.is_global or each.is_loopback)}
    for name in (name for prefix in _PHYSICAL for name in usable if name.startswith(prefix)):
        return usable[name]
    choices = [{"interface": name, "address": address} for name, address in usable.items()]
    hint = "Join one, or name an address with --address."
    raise LatticesError("no_private_network", "This computer is on no private Wi-Fi or wired network.", hint, choices)


def user_at(far: tuple[str, int], near: tuple[str, int]) -> int | None:
    """The user whose socket is at the far end, or None when it is not on this Linux, as under WSL."""
    if sys.platform != "linux":
        return None
    ends = [f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}" for host, port in (far, near)]
    # An IPv6 socket can reach an IPv4 address too, which is then the end of its own.
    for each in tcp_sockets(ends[0]):
        if each.local.endswith(ends[0]) and each.remote.endswith(ends[1]):
            # A socket that its owner has closed is listed as root's, with no inode.
            return each.uid if each.inode else -1
    return None
