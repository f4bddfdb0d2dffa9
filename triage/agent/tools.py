"""The agent's tools. None has an effect: each looks something up, or proposes something for the owner's approval."""

from abc import abstractmethod
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from triage.agent import availability, briefing
from triage.agent.context import MailContext
from triage.agent.state import History, Outcome
from triage.approvals.edits import MAX_TEXT, read_time
from triage.db import mails
from triage.domain import Meeting, Proposal, Question, Span, TriageError, storable
from triage.llm.prompts import fence
from triage.mail.addressing import parse_addresses
from triage.mail.attachments import attachment_text
from triage.scheduling.calendar import CalendarError

MAX_QUESTIONS = 3
SEARCH_RESULTS = 4
SEARCH_EXCERPT = 600
ATTACHMENT_EXCERPT = 10_000
MAX_RANGE = timedelta(days=60)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(storable)]
Minutes = Annotated[int, Field(ge=0, le=8 * 60, description="0 for the usual")]


class ToolError(TriageError):
    """Goes back to the planner, before any card exists."""


@dataclass(frozen=True)
class Found:
    text: str


@dataclass(frozen=True)
class Finished:
    pass


class Tool(BaseModel):
    """A subclass's fields are the tool's arguments, and its docstring is what the model is told."""

    name: ClassVar[str]

    @classmethod
    def barred(cls, context: MailContext, history: History) -> str | None:
        """Why the tool cannot be used now, if it cannot."""
        return "the reply has been sent" if history.carried_out(WriteEmail.name) else None

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        unsaid = ("title", "default", "minLength", "minimum", "maximum", "format")
        fields = {
            name: {key: value for key, value in field.items() if key not in unsaid}
            for name, field in schema["properties"].items()
        }
        return {"type": "object", "properties": fields, "required": schema.get("required", [])}

    @abstractmethod
    def use(self, context: MailContext, history: History) -> Found | Proposal | Finished: ...


class WriteEmail(Tool):
    """Propose the reply, greeting and sign-off included."""

    name = "write_email"
    body: Text = Field(max_length=2 * MAX_TEXT)
    sender_only: bool = Field(False, description="Leave out the Cc")
    add_cc: str = Field("", description="Only if the owner asked")

    def use(self, context: MailContext, history: History) -> Proposal:
        envelope = context.envelope
        cc = {address.email: address for address in (() if self.sender_only else envelope.cc)}
        for address in parse_addresses(self.add_cc[:1000]):
            if not context.owner.has(address.email) and address.email not in (to.email for to in envelope.to):
                cc.setdefault(address.email, address)
        booked = history.carried_out(ScheduleMeeting.name)  # a time that the reply confirms is not an offer
        offers = () if booked else availability.mentioned(context, self.body, history.slots)
        return envelope.model_copy(update={"body": self.body, "cc": tuple(cc.values()), "offers": offers})


class ScheduleMeeting(Tool):
    """Propose an invitation for an agreed or requested time."""

    name = "schedule_meeting"
    title: Text = Field(max_length=200)
    start: str = Field(description="YYYY-MM-DDTHH:MM, owner's zone")
    minutes: Minutes = 0

    @classmethod
    def barred(cls, context: MailContext, history: History) -> str | None:
        return "the meeting has been booked" if history.carried_out(cls.name) else None

    def use(self, context: MailContext, history: History) -> Proposal:
        start = read_time(self.start, context.owner.zone)
        span = Span(start=start, end=start + timedelta(minutes=self.minutes or context.minutes))
        if start <= context.now:
            raise ToolError("that time has passed")
        try:
            if not availability.can_meet(context, span):
                history.slots += (free := availability.slots_near(context, [span], self.minutes or context.minutes))
                raise ToolError(f"the owner is not free then. Free times:\n{availability.for_model(context, free)}")
        except CalendarError as error:
            if not history.owner_words:
                return _ask_instead(error, f"Are you free on {availability.in_words(context, span)}?")
        envelope = context.envelope
        guests = (*envelope.to, *envelope.cc)
        title = " ".join(self.title.split())
        return Meeting(organizer=envelope.sender, attendees=guests, title=title, start=span.start, end=span.end)


class CheckCalendarAvailability(Tool):
    """List free times between two days (YYYY-MM-DD)."""

    name = "check_calendar_availability"
    first_day: date
    last_day: date
    minutes: Minutes = 0

    def use(self, context: MailContext, history: History) -> Found | Proposal:
        today = context.now.astimezone(context.owner.zone).date()
        if not max(today, self.first_day) <= self.last_day <= today + timedelta(days=730):
            raise ToolError(f"give days in order, within two years from today ({today})")
        start = datetime.combine(max(today, self.first_day), time(), context.owner.zone)
        end = min(datetime.combine(self.last_day + timedelta(days=1), time(), context.owner.zone), start + MAX_RANGE)
        try:
            slots = availability.slots_within(
                context, [Span(start=start, end=end)], self.minutes or context.minutes, limit=6
            )
        except CalendarError as error:
            if history.owner_words:
                return Found(f"Unknown: {error}. Go by what the owner said.")
            return _ask_instead(error, "Which times suit you?")
        history.slots += slots
        return Found(availability.for_model(context, slots) or "No free time on those days.")


def _ask_instead(error: CalendarError, question: str) -> Question:
    return Question(text=f"Triage cannot tell when you are free: {error}. {question}")


class SearchMail(Tool):
    """Search past mail shared with this correspondent."""

    name = "search_mail"
    query: Text = Field(max_length=200, description="A few keywords")

    def use(self, context: MailContext, history: History) -> Found:
        # Reply-To counts too, or a forged From would have its owner's mail read out to a stranger.
        audience = {context.message.sender_email, *(to.email for to in context.envelope.to)}
        audience = {email for email in audience if not context.owner.has(email)}
        with context.services.db.read() as connection:
            found = mails.shared_with(connection, context.services.account, audience, self.query, 4 * SEARCH_RESULTS)
        shown = [mail for mail in found if mail.id != context.mail.id and context.may_show(mail)][:SEARCH_RESULTS]
        return Found("\n".join(briefing.excerpt(context, mail, SEARCH_EXCERPT) for mail in shown) or "Nothing found.")


class ReadAttachment(Tool):
    """Read a PDF or text file attached in this thread."""

    name = "read_attachment"
    file_name: Text = Field(max_length=300)

    def use(self, context: MailContext, history: History) -> Found:
        shown = [mail for mail in reversed(context.thread) if context.may_show(mail)]
        mail = next((m for m in shown if self.file_name in (file.name for file in m.message.attachments)), None)
        if mail is None:
            raise ToolError("no file of that name is attached in this thread")
        try:
            raw = context.services.mailbox.fetch(mail.key) if mail.key else None
            text = attachment_text(raw, self.file_name) if raw else "The mail is no longer in the mailbox."
        except TriageError as error:
            text = f"It cannot be read: {error}"
        return Found(fence(text if len(text) <= ATTACHMENT_EXCERPT else f"{text[:ATTACHMENT_EXCERPT]} [cut]"))


class AskQuestion(Tool):
    """Ask the owner for a fact or decision that you lack."""

    name = "question"
    text: Text = Field(max_length=1000)

    @classmethod
    def barred(cls, context: MailContext, history: History) -> str | None:
        asked = sum(call.outcome == Outcome.ANSWERED for call in history.calls())
        enough = asked >= MAX_QUESTIONS and context.model("reply")
        return "the owner has been asked enough" if enough else super().barred(context, history)

    def use(self, context: MailContext, history: History) -> Proposal:
        return Question(text=self.text)


class Done(Tool):
    """Finish."""

    name = "done"

    @classmethod
    def barred(cls, context: MailContext, history: History) -> str | None:
        return None

    def use(self, context: MailContext, history: History) -> Finished:
        return Finished()


TOOLS: tuple[type[Tool], ...] = (WriteEmail, ScheduleMeeting, CheckCalendarAvailability, SearchMail, AskQuestion, Done)
