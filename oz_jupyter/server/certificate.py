"""A study's own TLS certificate. It is kept under `OZ_HOME` and never replaced, since links name it."""

import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.links import PIN_DIGITS
from oz_jupyter.files.home import StudyHome, write_private
from oz_jupyter.server.network import own_addresses

# The most that Apple's systems take. Afterwards a browser still only warns, and a pinned client ignores dates.
_LIFETIME = timedelta(days=825)


@dataclass(frozen=True)
class Certificate:
    """A study's own TLS certificate."""

    context: ssl.SSLContext
    fingerprint: str
    """Its SHA-256, as a browser shows it."""

    @property
    def pin(self) -> str:
        return self.fingerprint[:PIN_DIGITS]


def certificate_of(home: StudyHome) -> Certificate:
    """Return the study's certificate, which is made on first use."""
    # Imported late, since only a study that is shared needs them.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes

    path, context = home.path / "certificate.pem", ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        if not path.exists():
            write_private(path, _generate())
    except OSError as error:
        raise OzError(f"Cannot save the study's certificate in {path}: {error.strerror}.") from None
    try:
        context.load_cert_chain(path)
        return Certificate(
            context, x509.load_pem_x509_certificate(path.read_bytes()).fingerprint(hashes.SHA256()).hex()
        )
    except (OSError, ValueError):
        raise OzError(f"Cannot read {path}. If you delete it, the study is shared with new links.") from None


def _generate() -> str:
    """Return a new private key and its self-signed certificate, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

    key, start = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
    # A participant can read it, so it names neither the tool nor the study.
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Local server")])
    hosts = [x509.DNSName("localhost"), *(x509.IPAddress(ip_address(own)) for own in own_addresses())]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, start + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return (private + certificate.public_bytes(Encoding.PEM)).decode()
