"""A reply by mail."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field

from triage.actions import edits
from triage.actions.base import Action, Attempt
from triage.actions.edits import Changes, Invalid
from triage.actions.sending import SendMail
from triage.actions.tool import Text, Tool
from triage.context import availability
from triage.context.history import History, Outcome
from triage.db import cards
from triage.domain import Address, Email, Mail, Proposal, Record, Span, Upload, display_names
from triage.mail.addressing import format_addresses, parse_addresses
from triage.mail.compose import compose_email
from triage.mail.sender import Outgoing
from triage.scheduling.facts import unsupported_facts

if TYPE_CHECKING:
    from triage.context.mail import MailContext


class WriteEmail(Tool):
    """Propose the reply, greeting and sign-off included."""

    name = "write_email"
    body: Text = Field(max_length=2 * edits.MAX_TEXT)
    sender_only: bool = Field(False, description="Leave out the Cc")
    add_cc: str = Field("", description="Only if the owner asked")

    def use(self, context: "MailContext", history: History) -> Proposal:
        envelope = context.envelope
        cc = {address.email: address for address in (() if self.sender_only else envelope.cc)}
        for address in parse_addresses(self.add_cc[:1000]):
            if not context.owner.has(address.email) and address.email not in (to.email for to in envelope.to):
                cc.setdefault(address.email, address)
        booked = history.carried_out("schedule_meeting")  # a time that the reply confirms is not an offer
        offers = () if booked else _read_offers(self.body, context.now, context.owner.zone, context.minutes)
        return Reply(**vars(envelope) | {"body": self.body, "cc": tuple(cc.values()), "offers": offers})


class EmailRecord(Record):
    to: list[str]
    cc: list[str]
    bcc: list[str]
    sender: str = Field(serialization_alias="from")
    subject: str
    body: str
    uploads: list[str]
    offers: list[Span] = Field(description="The times that the text offers.")
    names: dict[str, str] = Field(description="Display names, by address.")


class Reply(Email, SendMail, Action):
    kind: Literal["email"] = "email"

    noun, plural, verb, participle = "reply", "replies", "Send", "sent"
    tool_name = WriteEmail.name
    is_draft = True

    @classmethod
    def tools(cls, context: "MailContext") -> Sequence[type[Tool]]:
        return [WriteEmail]

    def call_arguments(self, zone: ZoneInfo) -> dict[str, Any]:
        return {"body": self.body}

    def warnings(self, context: "MailContext", history: History) -> list[str]:
        warnings = []
        if any(call.tool == "schedule_meeting" for call in history.pending()):
            warnings.append("A meeting is proposed after this mail. It is not booked yet.")
        if history.turns[-1].author != "template":
            warnings += unsupported_facts(self.body, _sources(context, history))
        return warnings

    def summary(self, zone: ZoneInfo) -> str:
        return self.body

    def details(self, zone: ZoneInfo) -> dict[str, str]:
        return {"Sent as": str(self.sender)}

    def record(self) -> EmailRecord:
        return EmailRecord(
            to=[address.email for address in self.to],
            cc=[address.email for address in self.cc],
            bcc=[address.email for address in self.bcc],
            sender=self.sender.email,
            subject=self.subject,
            body=self.body,
            uploads=list(self.uploads),
            offers=list(self.offers),
            names=display_names(self.sender, *self.recipients),
        )

    def preview(self, mail: Mail, zone: ZoneInfo, id_: str, date: datetime, files: Sequence[Upload]) -> Outgoing:
        composed = compose_email(self, mail.message, message_id=id_, date=date.astimezone(zone), uploads=files)
        return replace(composed, remote_thread=mail.remote_thread)

    @property
    def author(self) -> Address:
        return self.sender

    @property
    def recipients(self) -> tuple[Address, ...]:
        return (*self.to, *self.cc, *self.bcc)

    @property
    def upload_ids(self) -> tuple[str, ...]:
        return self.uploads

    @property
    def own_offers(self) -> Sequence[Span]:
        return self.offers

    def fields(self, zone: ZoneInfo) -> Changes:
        to, cc, bcc = map(format_addresses, (self.to, self.cc, self.bcc))
        return Changes(to=to, cc=cc, bcc=bcc, subject=self.subject, body=self.body)

    def edited(self, changes: Changes, zone: ZoneInfo, now: datetime) -> Self:
        edited = self.model_copy(
            update={
                "to": edits.addresses(changes.to, self.to),
                "cc": edits.addresses(changes.cc, self.cc),
                "bcc": edits.addresses(changes.bcc, self.bcc),
                "subject": edits.line("subject", changes.subject, self.subject),
                "body": self.body if changes.body is None else edits.clean_text("text", changes.body),
                "uploads": self.uploads if changes.uploads is None else tuple(dict.fromkeys(changes.uploads)),
            }
        )
        if not edited.to:
            raise Invalid("the mail needs at least one recipient in To")
        if not edited.body.strip():
            raise Invalid("the mail has no text; to send nothing, ignore the card")
        return (
            edited
            if edited.body == self.body
            else edited.model_copy(update={"offers": self._offers_in(edited.body, zone, now)})
        )

    def _offers_in(self, body: str, zone: ZoneInfo, now: datetime) -> tuple[Span, ...]:
        """Those of an edited text. A time that the draft only confirmed is still no offer."""
        minutes = round((self.offers[0].end - self.offers[0].start) / timedelta(minutes=1)) if self.offers else None
        confirmed = set() if self.offers else set(_read_offers(self.body, now, zone, minutes))
        return tuple(span for span in _read_offers(body, now, zone, minutes) if span not in confirmed)

    def warnings_after(self, warnings: Sequence[str], edited: Self) -> Sequence[str]:
        removed_facts = unsupported_facts(self.body, edited.body)
        return [warning for warning in warnings if warning not in removed_facts]

    def lesson(self, edited: Self | None) -> dict[str, Any]:
        fields = {"before": self.body, "recipients": tuple(to.email for to in (*self.to, *self.cc))}
        return fields | ({"after": edited.body} if edited else {})

    def reason_to_hold(self, drafted: Proposal, now: datetime) -> str | None:
        # In the first release, an edit kept the draft's offers, whether or not its text still made them.
        stale = isinstance(drafted, Reply) and drafted.body != self.body and drafted.offers == self.offers
        passed = not stale and any(offer.start < now for offer in self.offers)
        return "a time that it offers has passed" if passed else None

    def outgoing(self, attempt: Attempt) -> Outgoing:
        context, entry = attempt.context, attempt.entry
        with context.services.db.read() as connection:
            files = cards.get_uploads(connection, context.mail.id, self.uploads)
        return self.preview(context.mail, context.owner.zone, entry.message_id, entry.created_at, files)

    def trail_note(self, context: "MailContext") -> str:
        return f"The reply was sent to {', '.join(to.email for to in self.recipients)}."


def _read_offers(body: str, now: datetime, zone: ZoneInfo, minutes: int | None) -> tuple[Span, ...]:
    from triage.scheduling.requests import read_offers  # Commands that only list cards do without the reader.

    return read_offers(body, now, zone, minutes)


def _sources(context: "MailContext", history: History) -> str:
    """Everything that a fact in the draft may rightly come from."""
    known = (Outcome.FOUND, Outcome.ACCEPTED, Outcome.EDITED)
    return "\n".join(
        [
            *(f"{mail.message.subject}\n{mail.message.body[:50_000]}" for mail in context.thread),
            *(availability.in_words(context, slot) for slot in history.slots),
            *(call.result for call in history.calls() if call.outcome in known),
            *history.owner_words,
            context.preferences.text,
        ]
    )
