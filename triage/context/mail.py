"""One mail, seen through its account's services."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from memory import Memory, Recall, fill, first_name
from triage import languages
from triage.classify.classifier import Classifier
from triage.context import recall
from triage.context.mcp_client import McpServer
from triage.context.meeting_request import request_of
from triage.db import cards, mails
from triage.db.database import Database
from triage.domain import Card, Clock, Email, Mail, Message, Owner
from triage.languages.pack import Template
from triage.llm.models import Model, Models
from triage.mail.addressing import reply_envelope
from triage.mail.mailbox import Mailbox
from triage.mail.sender import Sender
from triage.mail.subjects import is_reply
from triage.scheduling.calendar import Calendar
from triage.scheduling.requests import MeetingRequest
from triage.settings.model import Task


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


REPLY_ALL_UP_TO = 10
_EARLIER_MAILS = 6  # that may show the language and the form of address
_SENDERS_MAILS = 10  # of a thread, among which a postscript's request is looked for


class MailContext:
    """One mail, with what is worked out about it. It lasts for one step of the graph."""

    def __init__(self, services: AccountServices, mail_id: str) -> None:
        self.services = services
        self.owner = services.owner
        self.now = services.clock()
        with services.db.read() as connection:
            self.mail = mails.get(connection, mail_id)
        self.message = self.mail.message

    @cached_property
    def thread(self) -> list[Mail]:
        with self.services.db.read() as connection:
            return mails.thread(connection, self.mail.thread_id)

    @cached_property
    def envelope(self) -> Email:
        """The reply's recipients. By default a small group is answered together, and a crowd or a list is not."""
        together = len(self.message.recipients) <= REPLY_ALL_UP_TO and not self.message.list_id
        return reply_envelope(self.message, self.owner, reply_all=together)

    @cached_property
    def cards(self) -> list[Card]:
        """Those of the thread that the owner has approved or turned down."""
        with self.services.db.read() as connection:
            return cards.decided_in_thread(connection, self.mail.thread_id)

    @cached_property
    def request(self) -> MeetingRequest | None:
        if not self.is_reply:
            return request_of(self.mail, [], [], self.owner.zone)
        with self.services.db.read() as connection:
            theirs = mails.from_sender_in_thread(connection, self.mail, _SENDERS_MAILS)
        return request_of(self.mail, theirs, self.cards, self.owner.zone)

    @property
    def is_reply(self) -> bool:
        return bool(self.message.in_reply_to or self.message.references) or is_reply(self.message.subject)

    @cached_property
    def habits(self) -> Recall:
        """The preferences that code applies."""
        return recall.for_reply(
            self.services.memory,
            self.mail,
            self.owner,
            self.services.models.settings,
            for_prompt=False,
            earlier=self._earlier,
        )

    @cached_property
    def preferences(self) -> Recall:
        """The preferences and examples for a model that drafts."""
        return recall.for_reply(
            self.services.memory,
            self.mail,
            self.owner,
            self.services.models.settings,
            for_prompt=True,
            earlier=self._earlier,
        )

    @cached_property
    def _earlier(self) -> list[Message]:
        thread = self.thread if self.is_reply else []
        return [each.message for each in reversed(thread) if self.mail.follows(each)][:_EARLIER_MAILS]

    @cached_property
    def language(self) -> str:
        return recall.language(self.message, self._earlier)

    @property
    def template(self) -> Template:
        """The template's sentences, in the reply's language and form of address."""
        return languages.template(self.language, familiar=self.habits.familiar)

    @property
    def minutes(self) -> int:
        return (self.request and self.request.minutes) or self.habits.meeting_minutes

    def original(self, mail: Mail) -> bytes | None:
        """A mail as the mailbox has it, wherever it has been moved. Raises MailboxError."""
        if mail.key and (raw := self.services.mailbox.fetch(mail.key)):
            return raw
        with self.services.db.read() as connection:
            keys = mails.other_keys(connection, mail)
        return next(filter(None, map(self.services.mailbox.fetch, keys)), None)

    def model(self, task: Task) -> Model | None:
        if not self.may_show(self.mail):
            return None
        return self.services.models.get(task, self.services.account, self.mail.id)

    def may_show(self, mail: Mail) -> bool:
        """Whether a model may see this mail."""
        return not mail.withheld(self.services.models.settings.withholds)

    def fill(self, template: str) -> str:
        """A greeting or sign-off with its names in place."""
        greeted = recall.addressee(self.message, self.owner)
        name, me = (first_name(each, languages) for each in (greeted.name if greeted else "", self.owner.name))
        return fill(template, name=name, me=me, languages=languages)
