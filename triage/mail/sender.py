"""What Triage needs from a way to send mail."""

from dataclasses import dataclass, field
from typing import Protocol

from triage.domain import NotDone


class NotSent(NotDone):
    """The mail certainly did not leave."""


@dataclass(frozen=True)
class Outgoing:
    raw: bytes  # with no Bcc header
    message_id: str
    sender: str
    recipients: tuple[str, ...]  # Bcc included
    remote_thread: str | None = None


@dataclass(frozen=True)
class Receipt:
    refused: dict[str, str] = field(default_factory=dict)  # recipient: the server's reason
    key: str | None = None  # the copy in Sent, where the sender made one


class Sender(Protocol):
    def prepare(self, mail: Outgoing) -> str | None:
        """Do what can safely be repeated. The ticket that it returns is stored before `send`. Raises NotSent."""
        return None

    def send(self, mail: Outgoing, ticket: str | None) -> Receipt:
        """Make exactly one attempt. Raises NotSent or Unclear."""

    def verify(self, mail: Outgoing, ticket: str | None) -> Receipt:
        """Ask the server about an unclear attempt. Raises NotSent if it provably did not leave, else Unclear."""

    def check(self) -> str:
        """Try the login without sending, and describe it in a few words. Raises NotSent."""
