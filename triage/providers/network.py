"""What IMAP and SMTP share: verified TLS, and words for what goes wrong on the way to a server."""

import socket
import ssl

from triage.domain import storable
from triage.settings.base import SettingsError
from triage.settings.transports import Server


def tls_context(server: Server) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=server.ca_file)
    except OSError as error:
        raise SettingsError(f"ca_file: cannot load {server.ca_file} ({error.strerror}); name a PEM file") from error


def is_misconfigured(error: Exception) -> bool:
    """Whether trying again cannot help."""
    wrong_port = isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
    return wrong_port or isinstance(error, ssl.SSLCertVerificationError | UnicodeError)


def explain(error: Exception, server: Server, port: int) -> str:
    place = f"{server.host}:{port}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"the certificate of {place} is not trusted ({error.verify_message}); "
            "check `host`, or set `ca_file` for a private authority"
        )
    if isinstance(error, socket.gaierror | UnicodeError):
        return f"cannot find {server.host}; check `host` and the network"
    if is_misconfigured(error):
        return f'{place} does not speak TLS from the start; check `port`, or set `security = "starttls"`'
    if isinstance(error, ConnectionRefusedError):
        return f"{place} refused the connection; check `host` and `port`, and that the server is running"
    if isinstance(error, TimeoutError) or "timed out" in str(error):
        return f"{place} did not answer in time; check the network, and that `port` matches `security`"
    return f"the connection to {place} broke ({server_words(str(error))}); check the network"


def server_words(text: str | bytes) -> str:
    """One short printable line, fit for a message."""
    text = text.decode(errors="replace") if isinstance(text, bytes) else storable(text)
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())[:200]
