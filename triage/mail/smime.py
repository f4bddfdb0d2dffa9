"""Opening S/MIME mail whose text is packed inside its signature (RFC 8551 §3.5.2). No signature is verified."""

import subprocess
import sys
from contextlib import suppress

from triage.mail import limits
from triage.mail.mime import Part, read_children, read_root

_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_USUAL_NAME = "smime.p7m"
_SMALL = 100_000  # bytes, which are quick to unpack however they are built


def open_signed(root: Part) -> None:
    """Give a signed part what it holds as its child. One that cannot be opened stays an attachment."""
    for _ in range(limits.MAX_SIGNED_LAYERS):
        # A signed document, such as contract.pdf.p7m, has the same type and is no part of the text.
        packed = (part for part in root.walk() if is_packed(part))
        part = next((part for part in packed if part is root or part.filename.lower() in ("", _USUAL_NAME)), None)
        if part is None:
            return
        inner = read_root(_unpack(part.content()))
        if not inner.fields:
            return
        try:
            read_children(inner)
        except limits.PastLimit:
            return
        part.children, root = [inner], inner


def is_sealed(root: Part) -> bool:
    """Whether the whole mail is encrypted, or signed in a way that could not be opened."""
    while root.children and is_packed(root):
        root = root.children[0]
    return root.content_type == "multipart/encrypted" or is_packed(root)


def is_packed(part: Part) -> bool:
    unlabelled = part.content_type == "application/octet-stream" and part.filename.lower() == _USUAL_NAME  # §3.10
    return unlabelled or part.content_type in _TYPES


def _unpack(packed: bytes) -> bytes:
    """Megabytes of tiny ASN.1 values take minutes to read, and only a process can be stopped."""
    if len(packed) <= _SMALL:
        from triage.mail.signed_content import signed_content  # Slow to import.

        return signed_content(packed)
    command = [sys.executable, "-P", "-m", "triage.mail.signed_content"]
    with suppress(subprocess.SubprocessError):
        seconds = limits.MAX_SIGNED_SECONDS
        return subprocess.run(command, input=packed, capture_output=True, timeout=seconds, check=True).stdout
    return b""
