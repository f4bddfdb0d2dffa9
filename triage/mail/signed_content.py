"""What a CMS SignedData holds (RFC 5652 §5). As a program, it reads standard input and writes standard output."""

import sys

from asn1crypto import cms, core


class _Chunks(core.SequenceOf):  # type: ignore[misc]  # the library has no type annotations
    _child_spec = core.OctetString


def signed_content(packed: bytes) -> bytes:
    """Empty if it is encrypted, damaged or only a signature."""
    try:
        info = cms.ContentInfo.load(packed)
        if info["content_type"].native != "signed_data":
            return b""
        content = info["content"]["encap_content_info"]["content"]
        if content.method:  # Written as a stream. The library would join its chunks in quadratic time.
            return b"".join(chunk.contents for chunk in _Chunks(contents=content.contents))
        return bytes(content.contents)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return b""


if __name__ == "__main__":
    sys.stdout.buffer.write(signed_content(sys.stdin.buffer.read()))
