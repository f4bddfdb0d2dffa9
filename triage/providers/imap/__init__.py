"""An IMAP account as a Mailbox and a Mirror."""

from triage.providers.imap.mailbox import ImapMailbox

__all__ = ["ImapMailbox"]
