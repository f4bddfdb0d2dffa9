"""Reading sets of cases and saved runs, and exporting the owner's corrections as cases."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection

from triage.db import history, mails
from triage.domain import Label, Mail, Owner, TriageError
from triage.evals.suite.cases import ME, Case, CaseMail, Expected, Person, build_mails
from triage.evals.suite.results import Run
from triage.mail.addressing import format_addresses

SHIPPED = Path(__file__).with_name("cases.jsonl")
MAX_BYTES = 50 * 2**20


def read_set(path: Path) -> list[Case]:
    lines: dict[str, int] = {}
    cases = []
    # Not splitlines(), which would also break at the separators that JSON allows inside a string.
    for number, line in enumerate(_text(path).split("\n"), 1):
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


def read_run(path: Path) -> Run:
    try:
        return Run.model_validate_json(_text(path))
    except ValidationError as error:
        raise TriageError(f"{path} is not a run that `triage eval` saved: {first_problem(error)}") from None


def _text(path: Path) -> str:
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


def write_private(path: Path, text: str) -> None:
    """A new file that only its owner can read."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise TriageError(f"{path} exists already; choose another name") from None
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)


def as_lines(cases: Sequence[Case]) -> str:
    return "".join(case.model_dump_json(by_alias=True, exclude_defaults=True) + "\n" for case in cases)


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
