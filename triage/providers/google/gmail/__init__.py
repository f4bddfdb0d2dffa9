"""Gmail, through its REST API."""

from triage.providers.google.gmail.mailbox import GmailMailbox
from triage.providers.google.gmail.sender import GmailSender

__all__ = ["GmailMailbox", "GmailSender"]
