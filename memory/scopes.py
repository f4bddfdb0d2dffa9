"""Whom a preference is about: `everyone`, `domain:NAME`, `list:ID` or `sender:ADDRESS`."""

import re

from memory.preference import EVERYONE, MemoryFault, one_line

DOMAIN = r"[\w-]+(?:\.[\w-]+)+"
ADDRESS = rf"\w[\w.+'=%&#/-]*@{DOMAIN}"


def address_of(text: str) -> str:
    return one_line(text).lower()[:254]


def sender_scope(address: str) -> str:
    return f"sender:{address_of(address)}"


def list_scope(list_id: str) -> str:
    """RFC 2919 section 3: the identifier is what stands in angle brackets."""
    return f"list:{address_of(list_id.rpartition('<')[2].partition('>')[0])}"


def scopes_for(sender: str, list_id: str = "") -> list[str]:
    """The scopes that cover a mail, the most specific first."""
    lists = [list_scope(list_id)] if list_id else []
    return [sender_scope(sender), *lists, *(f"domain:{name}" for name in _domains(sender)), EVERYONE]


def _domains(address: str) -> list[str]:
    labels = address_of(address).rpartition("@")[2].split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def parse_scope(text: str) -> str:
    """Also takes a bare address or domain."""
    text = one_line(text).lower()
    if text == EVERYONE:
        return text
    if match := re.fullmatch(r"sender: ?(.{1,254})", text) or re.fullmatch(f"({ADDRESS})", text[:300]):
        return sender_scope(match[1])
    if match := re.fullmatch(r"list: ?(.{1,254})", text):
        return list_scope(match[1])
    if match := re.fullmatch(rf"(?:domain: ?)?@?({DOMAIN})", text[:300]):
        return f"domain:{match[1]}"
    raise MemoryFault(f"{text[:80]!r} is not a scope; write everyone, sender:ADDRESS, domain:NAME or list:ID")


def in_words(scope: str) -> str:
    form, _, name = scope.partition(":")
    return {"sender": name, "domain": f"anyone at {name}", "list": f"the list {name}"}.get(form, EVERYONE)
