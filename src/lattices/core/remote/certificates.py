"""A self-signed certificate for each address, kept so that a device has to accept it only once."""

import contextlib
import hashlib
import os
import ssl
import sys
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.host import programs
from lattices.core.link import home


class Identity(NamedTuple):
    context: ssl.SSLContext
    #: The certificate's SHA-256, as browsers show it.
    fingerprint: str


async def identity(address: str) -> Identity:
    file = os.path.join(home.folder("tls"), f"{address}.pem")
    pinned = address.isalpha()  # and so never renewed
    fingerprint = (pinned and _fingerprint_in(file)) or await _renewed(address, file)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(file)
    except ssl.SSLError as error:
        raise _unusable(file, "its key is missing or is another certificate's") from error
    return Identity(context, fingerprint)


def _fingerprint_in(file: str) -> str | None:
    with contextlib.suppress(OSError, ValueError), open(file) as kept:
        certificate = "".join(kept.read().partition("-----END CERTIFICATE-----")[:2])
        return hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest().hex(":").upper()
    return None


async def _renewed(address: str, file: str) -> str:
    """In a process of its own, because the library that it needs would keep 12 MB of this one's memory."""
    argv = [sys.executable, "-m", "lattices.core.remote.self_signed", address, file]
    made = await programs.run(argv, os.environ, timeout=30)
    if made.code:
        raise _unusable(file, made.last_error)
    return made.output.strip()


def _unusable(file: str, problem: str) -> LatticesError:
    hint = "Delete it to get a new one, which each device must accept again."
    return LatticesError("bad_certificate", f"{file}: {problem}.", hint)
