"""How a Python client of a link knows that it has reached the study, before it sends the link's secret."""

import hashlib
import ssl

from oz_jupyter.core.links import LinkParts

NOW_ENCRYPTED = "That link is out of date, since the connection is now encrypted. Ask for a new one."


def context_for(link: LinkParts) -> ssl.SSLContext | None:
    """Return a context that takes only the certificate that the link names, or None if it names none."""
    if link.pin is None:
        return None
    pin = link.pin

    def check(peer: ssl.SSLSocket | ssl.SSLObject) -> None:
        if not hashlib.sha256(peer.getpeercert(binary_form=True) or b"").hexdigest().startswith(pin):
            raise ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, "The certificate is not the link's.")

    class PinnedSocket(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            check(self)

    class PinnedObject(ssl.SSLObject):
        def do_handshake(self) -> None:
            super().do_handshake()
            check(self)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # The pin takes the place of both.
    context.sslsocket_class, context.sslobject_class = PinnedSocket, PinnedObject  # Tornado's, and asyncio's.
    return context


def distrusted(link: LinkParts) -> str:
    """Return what to tell somebody whose link led to a certificate that was refused."""
    cause = "is not the one that the link names" if link.pin else "cannot prove who it is"
    return (
        f"The computer at that address {cause}, so nothing was sent to it. "
        "Check that the link is right to its very end, or ask for a new one."
    )
