"""Signs that a mail is not from whom it seems to be."""

import re
import unicodedata

from sqlalchemy import Connection

from triage.classify.reading import Reading, is_public_domain
from triage.classify.signals import Origin, is_relayed
from triage.db import history
from triage.db.history import Past
from triage.db.search import terms
from triage.domain import Address, Mail, Message, Owner
from triage.mail.authentication import dmarc_failed


def forgery_warnings(message: Message, reading: Reading) -> list[str]:
    """A list rewrites its mail, which then often fails the check."""
    if reading.listed or not (message.sender and dmarc_failed(message)):
        return []
    return [f"Your mail server could not confirm that this is from {message.sender.domain} (DMARC failed)."]


def name_warnings(connection: Connection, mail: Mail, reading: Reading, past: Past, owner: Owner) -> list[str]:
    """For a stranger who has the name of the owner, or of someone whom the owner writes to."""
    sender = mail.message.sender
    if sender is None or past.known or reading.origin is not Origin.PERSON or reading.guard or is_relayed(mail.message):
        return []
    if len(name := _name_of(sender)) < 2:  # many people share a first name
        return []
    namesakes = [Address(email=owner.address, name=owner.name), *history.named(connection, mail, sender.name)]
    usual = [
        each
        for each in namesakes
        if _is_same(name, _name_of(each)) and (owner.has(each.email) or history.is_known(connection, mail, each.email))
    ]
    if not usual or any(each.domain == sender.domain and not is_public_domain(each.domain) for each in usual):
        return []
    return [f"{reading.sender} usually writes from {usual[0].email}, but this is from {sender.email}."]


def _name_of(address: Address) -> frozenset[str]:
    """The same for Müller, Mueller and Muller."""
    letters = unicodedata.normalize("NFKD", address.name[:100].casefold())
    return frozenset(terms(re.sub(r"[\u0300-\u036f]|(?<=[aou])e", "", letters)))


def _is_same(name: frozenset[str], other: frozenset[str]) -> bool:
    """In any order, and with or without a title or a firm."""
    return len(other) >= 2 and (name <= other or other <= name)
