"""What the owner's own server found out about a mail's sender (RFC 8601). Triage checks nothing itself."""

import re
from itertools import takewhile

from triage.domain import Message
from triage.mail.mime import Part

_FIELD = "authentication-results"
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.){0,300}+"|\((?:[^()\\]|\\.|\([^()]*+\)){0,1000}+\)')
_SERVER = re.compile(r"\s*+([\w.-]++)(?:/\w++)?(?:\s++\d++)?\s*+;")
_UNNAMED_SERVER = "outlook.com"  # Only Microsoft leaves its name out.
_DMARC = re.compile(r"(?:^|;)\s*+dmarc\s*+(?:/\s*+\d++\s*+)?=\s*+([a-z]{1,20})")
_BY = re.compile(r"(?:^|\s)by\s++([\w.-]++)")
_IP_ADDRESS = re.compile(r"[\[(](?:ipv6:)?+(\d++\.[\d.]++|[\da-f]*+:[\da-f:.]++)[\])]")
_PRIVATE = re.compile(r"(?:10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.|::1$|f[cde]")  # RFC 1918, RFC 4193
_MOST_HEADERS = 20
_LONGEST_HEADER = 4_000


def dmarc_failed(message: Message) -> bool:
    """Whether the owner's server says that the mail did not come from the domain in From."""
    return message.dmarc == "fail"


def dmarc_result(root: Part) -> str:
    """Such as "pass" or "fail". Empty if the receiving server gave none."""
    results: list[str] = next(filter(None, map(_DMARC.findall, _own_headers(root))), [""])
    return "fail" if "fail" in results else results[0]


def _own_headers(root: Part) -> list[str]:
    """The topmost header, and those that the same server put right under it, as some add one for each method.

    Servers add headers at the top (§4.1), so one below the next Received may be the sender's, whatever name it has.
    """
    if not any(b"dmarc" in value.lower() for value in root.fields.get(_FIELD, ())):
        return []
    position = root.names.index(_FIELD)
    count = list(takewhile(lambda name: name != "received", root.names[position:])).count(_FIELD)
    headers = [_bare(header) for header in _values(root, _FIELD, count)]
    site = _writer(headers[0])
    if _is_from_elsewhere(site, _values(root, "received", root.names[:position].count("received"))):
        return []
    return list(takewhile(lambda header: _writer(header) == site, headers))


def _is_from_elsewhere(site: str, hops_above: list[str]) -> bool:
    """Whether the header was in the mail when it came in, as when the owner's server adds none.

    Gmail and others put theirs under the Received of that hop, so there it is told by the server's name.
    """
    receivers = set()
    for number, hop in enumerate(hops_above):
        by = _BY.search(_bare(hop))
        receiver = _site(by[1]) if by else ""
        receivers.add(receiver)
        if any(not _PRIVATE.match(address) for address in _IP_ADDRESS.findall(hop)):
            unknown = "." not in receiver and number == len(hops_above) - 1  # iCloud's hosts give no domain
            return not (site in receivers or unknown)
    return False


def _values(root: Part, name: str, count: int) -> list[str]:
    values = root.fields.get(name, [])[: min(count, _MOST_HEADERS)]
    return [value[:_LONGEST_HEADER].decode("latin-1").lower() for value in values]


def _bare(header: str) -> str:
    """Without comments and quoted strings, which repeat what the sender chose."""
    return _QUOTED_OR_COMMENT.sub(" ", header)


def _writer(header: str) -> str:
    server = _SERVER.match(header)
    return _site(server[1]) if server else _UNNAMED_SERVER


def _site(host: str) -> str:
    """A provider has many hosts."""
    return ".".join(host.rstrip(".").split(".")[-2:])
