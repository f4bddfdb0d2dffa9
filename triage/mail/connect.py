"""Telling whether a mailbox can show Triage's work."""

from triage.mail.mailbox import Mailbox, Mirror


def open_mirror(mailbox: Mailbox) -> Mirror | None:
    return mailbox if isinstance(mailbox, Mirror) else None
