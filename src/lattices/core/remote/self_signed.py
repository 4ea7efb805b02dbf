"""A program that keeps a current certificate for ADDRESS in FILE, and prints its fingerprint.

In place of an address, a word asks for a certificate that clients pin, and which therefore never changes.
"""

import ipaddress
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from lattices.core.host.files import write_atomically

# Apple's devices refuse a server certificate that lasts more than 825 days.
_LIFETIME = timedelta(days=800)
_PINNED_LIFETIME = timedelta(days=36_500)
_RENEW_WITHIN = timedelta(days=30)


def _certificate(file: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(file.read_bytes())


def _issue(address: str) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Lattices at {address}")])
    start = datetime.now(UTC) - timedelta(days=1)  # a device's clock may be behind
    pinned = address.isalpha()
    end = start + (_PINNED_LIFETIME if pinned else _LIFETIME)
    subject = x509.DNSName(address) if pinned else x509.IPAddress(ipaddress.ip_address(address))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.SubjectAlternativeName([subject]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def main(address: str, file: Path) -> None:
    try:
        if not file.exists() or _certificate(file).not_valid_after_utc < datetime.now(UTC) + _RENEW_WITHIN:
            write_atomically(file, _issue(address))
        print(_certificate(file).fingerprint(hashes.SHA256()).hex(":").upper())
    except ValueError:
        sys.exit("it holds no certificate")
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
