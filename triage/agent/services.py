"""What the graph works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from memory import Memory
from triage.agent.mcp_client import McpServer
from triage.classify.classifier import Classifier
from triage.db.database import Database
from triage.domain import Clock, Owner
from triage.llm.models import Models
from triage.mail.mailbox import Mailbox
from triage.mail.sender import Sender
from triage.scheduling.calendar import Calendar


@dataclass(frozen=True)
class AccountServices:
    """One account's services."""

    account: str
    owner: Owner
    db: Database
    memory: Memory
    models: Models
    classifier: Classifier
    mailbox: Mailbox
    calendar: Calendar | None
    tool_servers: dict[str, McpServer]
    sender: Sender
    sync: Callable[[], None]  # reads new mail until none is left
    read_only: bool
    copy_to_sent: bool
    clock: Clock
    outbox: Any = None
