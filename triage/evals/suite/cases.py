"""Sets of cases: their public format (docs/evaluation.md), reading them, and making them from corrections."""

import json
import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, timedelta
from email.errors import MessageError
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from sqlalchemy import Connection

from memory import Kind
from triage.actions.meeting import ScheduleMeeting
from triage.actions.reply import WriteEmail
from triage.agent.tools import BUILT_IN
from triage.db import history, mails
from triage.domain import Address, Label, Mail, Owner, TriageError, storable
from triage.mail.addressing import format_addresses
from triage.mail.parse import parse
from triage.settings.account import EmailAddress, checked_zone

SHIPPED = Path(__file__).with_name("cases.jsonl")
MAX_BYTES = 50 * 2**20
ME = "me"  # as a sender, the owner
NEWEST_ID = "<newest@eval.invalid>"
USUAL_DATE = "2026-03-02T09:00"  # a Monday
_START = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d)?")
_IN_WORDS: dict[object, str] = {int: "a whole number", bool: "true or false", str: "text"}


class Level(StrEnum):
    LABELS = "labels"
    TOOLS = "tools"
    DRAFTS = "drafts"
    LEARNING = "learning"


def _moment(value: object) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"{str(value)[:40]!r} is not a time; write it like {USUAL_DATE}") from None
    if not 1980 <= moment.year < 2200:
        raise ValueError("the year must be from 1980 to 2199")
    return moment.replace(microsecond=0)


Moment = Annotated[datetime, BeforeValidator(_moment)]
"""Without an offset, it is in the owner's zone."""
Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", storable(text)))]
Words = Annotated[Text, Field(min_length=1)]
Argument = Text | int | bool


class Part(BaseModel):
    # A misspelt expectation must not pass by being overlooked.
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Person(Part):
    address: EmailAddress = "noor@fernhill.example"
    aliases: tuple[EmailAddress, ...] = ()
    name: Text = "Noor Haddad"
    timezone: Annotated[str, AfterValidator(checked_zone)] = "UTC"

    @property
    def owner(self) -> Owner:
        return Owner(**dict(self))


class CaseMail(Part):
    sender: Words = Field(alias="from")
    to: Text | None = None
    cc: Text = ""
    subject: Text | None = None
    body: Text
    headers: dict[str, Text] = {}
    attachments: tuple[Words, ...] = ()  # names
    date: Moment | None = None


class KnownPreference(Part):
    kind: Kind
    text: Words
    learned: bool = False  # so that learning may change it, which it may not do to one that the owner wrote


class Feedback(Part):
    """Something that the owner does about the mail."""

    action: Literal["feedback", "edit", "answer", "ignore", "correct"]
    draft: Text = ""
    text: Text = ""
    label: Label | None = None
    always: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = {"edit": ("draft", "text"), "correct": ("label",), "ignore": ()}.get(self.action, ("text",))
        if lacking := [name for name in needs if not getattr(self, name)]:
            raise ValueError(f"the action {self.action} needs {' and '.join(lacking)}")
        return self


class ExpectedCall(Part):
    tool: str
    args: dict[str, Argument] = {}

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: object) -> object:
        return {"tool": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _exists(self) -> Self:
        tools = {tool.name: tool for tool in (WriteEmail, ScheduleMeeting, *BUILT_IN)}
        if self.tool not in tools:
            raise ValueError(f"there is no tool {self.tool!r}; the tools are {', '.join(tools)}")
        fields = tools[self.tool].model_fields
        for name, value in self.args.items():
            if name not in fields:
                raise ValueError(f"{self.tool} has no argument {name!r}")
            kind = fields[name].annotation if fields[name].annotation in (int, bool) else str
            if type(value) is not kind:
                raise ValueError(f"args.{name} should be {_IN_WORDS[kind]}")
            if name == "start" and not _START.fullmatch(str(value)):
                raise ValueError(f"args.start should be like {USUAL_DATE}, in the owner's zone, or a day alone")
        return self


class ExpectedTools(Part):
    calls: tuple[ExpectedCall, ...] = Field(min_length=1)
    match: Literal["exact", "in_order", "subset"] = "in_order"
    never: tuple[ExpectedCall, ...] = ()


class ExpectedDraft(Part):
    criteria: tuple[Words, ...] = Field(min_length=1, max_length=10)
    never_says: tuple[Words, ...] = ()


class ExpectedChange(Part):
    action: Literal["add", "change", "retire"] | None = None
    kind: Kind | None = None
    scope: Words | None = None
    value: Words | None = None
    mentions: tuple[Words, ...] = ()  # any one of them


class Expected(Part):
    label: Label | None = None
    tools: ExpectedTools | None = None
    draft: ExpectedDraft | None = None
    changes: tuple[ExpectedChange, ...] | None = None


class Case(Part):
    id: Words = Field(max_length=100)
    source: Text = ""
    owner: Person = Person()
    mail: CaseMail
    thread: tuple[CaseMail, ...] = Field(default=(), max_length=100)
    earlier: tuple[CaseMail, ...] = Field(default=(), max_length=100)
    busy: tuple[tuple[Moment, Moment], ...] | None = ()  # None is no calendar
    preferences: tuple[KnownPreference, ...] = Field(default=(), max_length=100)
    answer: Words = "I have nothing to add. Reply with what you know."
    feedback: Feedback | None = None
    expect: Expected

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.levels:
            raise ValueError("expect: it is empty; add label, tools, draft or changes")
        if (self.feedback is None) != (self.expect.changes is None):
            raise ValueError("feedback and expect.changes go together; write [] to expect no change")
        if self.expect.label not in (None, Label.RESPOND) and (self.expect.tools or self.expect.draft):
            raise ValueError("expect.label: only mail that is labelled respond has tools or a draft")
        if self.mail.sender == ME:
            raise ValueError("mail.from: the mail must be one that the owner received")
        if any(self.local(start) >= self.local(end) for start, end in self.busy or ()):
            raise ValueError("busy: each time is [start, end], and must end after it starts")
        for name, letters in (("thread", self.thread), ("earlier", self.earlier)):
            if any(letter.date and self.local(letter.date) >= self.date for letter in letters):
                raise ValueError(f"{name}: its dates must be before mail.date ({self.date:%Y-%m-%dT%H:%M})")
        return self

    @property
    def levels(self) -> set[Level]:
        stated = (self.expect.label, self.expect.tools, self.expect.draft, self.expect.changes)
        return {level for level, expected in zip(Level, stated, strict=True) if expected is not None}

    @property
    def date(self) -> datetime:
        """When the mail arrives, which is "now" for the whole case."""
        return self.local(self.mail.date or _moment(USUAL_DATE))

    def local(self, moment: datetime) -> datetime:
        return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(self.owner.timezone))


def build_mails(case: Case) -> list[tuple[bytes, Mail]]:
    """Earlier mail, the thread, and last the mail itself. Undated ones are spaced out before it."""
    mails = []
    for position, given in enumerate(case.earlier):
        date = case.date - timedelta(days=7 + len(case.earlier) - position)
        mails.append(_build(case, f"earlier.{position}", given, date, {"Subject": ""}))
    parents: list[str] = []
    for position, given in enumerate((*case.thread, case.mail)):
        steps_back = len(case.thread) - position
        field = f"thread.{position}" if steps_back else "mail"
        usual = {"Subject": case.mail.subject or ""}
        usual |= {"In-Reply-To": parents[-1], "References": " ".join(parents)} if parents else {}
        raw, mail = _build(case, field, given, case.date - timedelta(hours=steps_back), usual)
        mails.append((raw, mail))
        parents.append(mail.message.message_id or "")
    return mails


def _build(case: Case, field: str, given: CaseMail, usual_date: datetime, usual: dict[str, str]) -> tuple[bytes, Mail]:
    date = case.local(given.date) if given.date else usual_date
    owner = format_addresses([Address(email=case.owner.address, name=case.owner.name)])
    outgoing = given.sender == ME
    headers = {
        "From": owner if outgoing else given.sender,
        "To": given.to if given.to is not None else case.mail.sender if outgoing else owner,
        "Cc": given.cc,
        "Subject": given.subject or usual["Subject"],
        "Date": format_datetime(date),
        "Message-ID": NEWEST_ID if field == "mail" else f"<{field}@eval.invalid>",
    }
    built = EmailMessage(SMTP.clone(max_line_length=998))
    built.set_content(given.body)
    for name in given.attachments:
        built.add_attachment(b"\0", maintype="application", subtype="octet-stream", filename=" ".join(name.split()))
    for name, value in (usual | headers | given.headers).items():
        try:
            if value:
                built[name] = value
        except (ValueError, IndexError, AttributeError, MessageError):
            raise TriageError(
                f"{field}: {name} cannot be a header with this value; give it once, on one line"
            ) from None
    message = parse(raw := built.as_bytes())
    if "@" not in message.sender_email:
        raise TriageError(f'{field}.from: write an address, like "Ann Lee <ann@example.org>", or "{ME}"')
    outgoing = field != "mail" and case.owner.owner.has(message.sender_email)
    return raw, Mail(id=field, account="", thread_id="", outgoing=outgoing, date=date, message=message)


def read_set(path: Path) -> list[Case]:
    lines: dict[str, int] = {}
    cases = []
    # Not splitlines(), which would also break at the separators that JSON allows inside a string.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = _read_case(line)
        except TriageError as error:
            raise TriageError(f"{path}, line {number}: {error}") from None
        if lines.setdefault(case.id, number) != number:
            raise TriageError(f"{path}, line {number}: id: {case.id!r} is already used on line {lines[case.id]}")
        cases.append(case)
    if not cases:
        raise TriageError(f"{path} holds no cases")
    return cases


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TriageError(f"{path} is larger than {MAX_BYTES // 2**20} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise TriageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise TriageError(f"cannot read {path}: {error.strerror}") from None


def _read_case(line: str) -> Case:
    try:
        case = Case.model_validate(json.loads(line))
    except json.JSONDecodeError as error:
        raise TriageError(f"not JSON at column {error.colno} ({error.msg}); write one object a line") from None
    except ValidationError as error:
        raise TriageError(first_problem(error)) from None
    except (ValueError, RecursionError):
        raise TriageError("a number is too long, or the nesting too deep") from None
    build_mails(case)
    return case


def first_problem(error: ValidationError) -> str:
    # A misspelt field also makes the right one missing; the misspelling is the cause.
    first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
    plainer = {
        "extra_forbidden": "there is no such field",
        "missing": "it is missing",
        "model_type": "it should be an object",
        "tuple_type": "it should be a list",
        "too_short": "it is empty",
    }
    problem = plainer.get(first["type"]) or first["msg"].removeprefix("Value error, ").replace("Input sh", "it sh")
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), problem]))


_MAILS_SEARCHED = 200_000
_THREAD_MAILS = 10
# A case's own fields stand for these, or they only describe the mail's journey.
_LEFT_OUT = {"from", "to", "cc", "bcc", "subject", "date", "message-id", "in-reply-to", "references", "mime-version"}
_LEFT_OUT_STARTS = ("content-", "received", "dkim-", "arc-")


def corrections(connection: Connection, account: str, owner: Owner) -> Iterator[Case | None]:
    """None for a correction whose mail is past its retention, or too broken to be written again."""
    for outcome in history.outcomes(connection, account, _MAILS_SEARCHED):
        if outcome.correction:
            mail = mails.get(connection, outcome.mail_id)
            try:
                case = _case(connection, mail, owner, outcome.correction)
                build_mails(case)
            except (ValueError, TriageError):
                yield None
            else:
                yield case if mail.message.body or mail.message.recipients else None


def _case(connection: Connection, mail: Mail, owner: Owner, label: Label) -> Case:
    """Without preferences: the rule that the correction taught would give the answer away."""
    arrived = mail.date.replace(microsecond=0)
    thread = [other for other in mails.thread(connection, mail.thread_id) if other.date < arrived][-_THREAD_MAILS:]
    known = history.past(connection, mail).known and not any(other.outgoing for other in thread)
    stand_in = CaseMail.model_validate({"from": ME, "subject": "(you have written to this sender)", "body": ""})
    return Case(
        id=mail.id,
        source="The owner's correction. This is real mail.",
        owner=Person(**dict(owner)),
        mail=_case_mail(mail),
        thread=tuple(map(_case_mail, thread)),
        earlier=(stand_in,) if known else (),
        expect=Expected(label=label),
    )


def _case_mail(mail: Mail) -> CaseMail:
    message = mail.message
    headers = {
        name: " ".join(value.split())
        for name, value in message.headers.items()
        if name not in _LEFT_OUT and not name.startswith(_LEFT_OUT_STARTS)
    }
    return CaseMail.model_validate(
        {
            "from": ME if mail.outgoing else format_addresses([message.sender] if message.sender else []),
            "to": format_addresses(message.to),
            "cc": format_addresses(message.cc),
            "subject": message.subject,
            "body": message.body,
            "headers": headers,
            "attachments": [file.name for file in message.attachments if file.name],
            "date": mail.date,
        }
    )
