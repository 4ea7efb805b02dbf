"""A self-signed certificate for each address, kept so that a device has to accept it only once."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from lattices.core.api import LatticesError
from lattices.core.host.files import write_atomically
from lattices.core.link import home

# Apple's devices refuse a server certificate that lasts more than 825 days.
_LIFETIME = timedelta(days=800)
_RENEW_WITHIN = timedelta(days=30)


class Identity(NamedTuple):
    context: ssl.SSLContext
    #: The certificate's SHA-256, as browsers show it.
    fingerprint: str


def identity(address: str) -> Identity:
    file = Path(home.folder("tls"), f"{address}.pem")
    try:
        if not file.exists() or _certificate(file).not_valid_after_utc < datetime.now(UTC) + _RENEW_WITHIN:
            write_atomically(file, _issue(address))
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(file)
    except (ValueError, ssl.SSLError) as error:
        hint = "Delete it to get a new one, which each device must accept again."
        raise LatticesError("bad_certificate", f"{file} holds no certificate with its key.", hint) from error
    return Identity(context, _certificate(file).fingerprint(hashes.SHA256()).hex(":").upper())


def _certificate(file: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(file.read_bytes())


def _issue(address: str) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Lattices at {address}")])
    start = datetime.now(UTC) - timedelta(days=1)  # a device's clock may be behind
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, start + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
