"""From an account's settings to its mailbox and sender. Opening makes no connection and loads only the kind in use."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from triage.domain import Clock, Unclear, system_clock
from triage.mail.mailbox import Mailbox, Mirror
from triage.mail.sender import NotSent, Outgoing, Sender
from triage.providers.folder import FolderSender
from triage.providers.maildir.mailbox import MaildirMailbox
from triage.providers.smtp import SmtpSender
from triage.settings.account import AccountSettings

if TYPE_CHECKING:
    from triage.providers.google.access import GoogleAccess

_FILING_DOMAINS = (
    "smtp.gmail.com",
    "smtp.googlemail.com",
    "office365.com",
    "outlook.com",
    "zoho.com",
    "zoho.eu",
    "zoho.in",
    "zoho.jp",
    "zoho.com.au",
    "zoho.com.cn",
    "zohocloud.ca",
)


def open_mailbox(
    account: AccountSettings, google: Callable[[], "GoogleAccess"], clock: Clock = system_clock
) -> Mailbox:
    if account.mail.kind == "maildir":
        return MaildirMailbox(account.mail, clock)
    if account.mail.kind == "imap":
        from triage.providers.imap import ImapMailbox

        return ImapMailbox(account.mail, account.address, clock)
    from triage.providers.google.gmail import GmailMailbox

    return GmailMailbox(google())


def open_mirror(mailbox: Mailbox) -> Mirror | None:
    return mailbox if isinstance(mailbox, Mirror) else None


def open_sender(account: AccountSettings, google: Callable[[], "GoogleAccess"]) -> Sender:
    send = account.send
    if send and send.kind == "smtp":
        return SmtpSender(send, account.address)
    if send and send.kind == "folder":
        return FolderSender(send)
    if (send or account.mail).kind == "gmail":
        from triage.providers.google.gmail import GmailSender

        return GmailSender(google())
    return _NoSender(account.address)


def files_own_sent(account: AccountSettings) -> bool:
    """Whether the provider puts what is sent into Sent, so that filing a copy would make two."""
    send = account.send
    if send and send.kind == "smtp":
        return f".{send.host.lower().rstrip('.')}".endswith(tuple(f".{domain}" for domain in _FILING_DOMAINS))
    return (send or account.mail).kind == "gmail"


class _NoSender:
    def __init__(self, address: str) -> None:
        self._address = address

    def check(self) -> NoReturn:
        raise NotSent(f'{self._address} has no way to send; add `send = {{ kind = "smtp", ... }}` to its account')

    def prepare(self, mail: Outgoing) -> NoReturn:
        self.check()

    def send(self, mail: Outgoing, ticket: str | None) -> NoReturn:
        self.check()

    def verify(self, mail: Outgoing, ticket: str | None) -> NoReturn:
        raise Unclear(f"the account of {self._address} no longer says which server was given the mail")
