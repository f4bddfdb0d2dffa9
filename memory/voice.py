"""How the owner writes, as Sent shows it: overall and to each correspondent."""

import statistics
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from memory.database import Item
from memory.languages import Languages
from memory.names import read_name
from memory.preference import EVERYONE, digest, one_line
from memory.repository import Session
from memory.salutations import names_another, split_mail
from memory.scopes import address_of
from memory.types import SentMail

REPLY_LIMIT = 300
_SAMPLES_OVERALL = 200
_SAMPLES_EACH = 12
_MAX_RECIPIENTS = 10


def sortable_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def observe(languages: Languages, session: Session, mails: Sequence[SentMail]) -> None:
    """Keep the newest samples for each correspondent and overall, which no order or repeat of mails changes."""
    fresh: dict[str, list[Item]] = {}
    for mail in mails:
        recipients = sorted({address_of(address) for address in mail.recipients})
        parts = split_mail(languages, mail.text[:5000], next(iter(mail.names), ""), mail.owner_name)
        if not parts.body or not recipients:
            continue
        language = languages.written_in(f"{parts.greeting}\n{parts.body}")
        sample: Item = {
            "id": digest(mail.id),
            "date": sortable_time(mail.date),
            "language": language.code,
            "sign_off": parts.sign_off,
            "doubtful": names_another(parts.sign_off, mail.owner_name),
            "length": len(parts.body.split() if language.spaces else parts.body),
        }
        register = languages.form_of_address(language.code, mail.text)
        manner = {"greeting": parts.greeting, "register": register}
        addressee = _addressee(languages, mail, parts.called)
        general = manner if addressee and not parts.personal else {"register": register}
        fresh.setdefault(EVERYONE, []).append(sample | general)
        if len(recipients) <= _MAX_RECIPIENTS:
            reply = {"text": one_line(parts.body)[:REPLY_LIMIT], "recipients": recipients} if mail.is_reply else {}
            for recipient in recipients:
                own = manner | {"called": parts.called} if recipient == addressee else {}
                fresh.setdefault(recipient, []).append(sample | own | reply)
    stored = session.get("sent", list(fresh))
    for key, samples in fresh.items():
        known = stored.get(key, {}).get("samples", [])
        merged = {sample["id"]: sample for sample in (*samples, *known)}
        newest = sorted(merged.values(), key=lambda sample: (sample["date"], sample["id"]), reverse=True)
        newest = newest[: _SAMPLES_OVERALL if key == EVERYONE else _SAMPLES_EACH]
        if newest != known:
            session.put("sent", key, {"samples": newest})
            session.put("voice", key, _habits(languages, newest, overall=key == EVERYONE))


def _addressee(languages: Languages, mail: SentMail, called: str) -> str:
    """The one person whom the mail speaks to: its only recipient, or the first if the greeting names no other."""
    first = address_of(mail.recipients[0])
    if all(address_of(each) == first for each in mail.recipients):
        return first
    person, greeted = read_name(languages, next(iter(mail.names), "")), read_name(languages, called)
    named = {greeted.given, greeted.family} - {""}
    return first if named and named <= {person.given, person.family} else ""


def _habits(languages: Languages, samples: list[Item], *, overall: bool) -> Item:
    """For each language: how many mails, their usual length, and the wording used most.

    With one person, the newest mail that shows a form of address settles it. Overall, each form has its own wording.
    """
    habits = {}
    for language in {sample["language"] for sample in samples}:
        written = [sample for sample in samples if sample["language"] == language]
        habit: Item = {"mails": len(written), "length": statistics.median_low(each["length"] for each in written)}
        habit["unit"] = "words" if languages.writable(language).spaces else "characters"
        register = next((each["register"] for each in written if each.get("register")), "")
        if register and overall:
            habit["registers"] = {each: _wording(written, each) for each in ("formal", "familiar")}
        elif register:
            habit["register"] = register
        habits[language] = habit | _wording(written, "" if overall else register)
    return habits


def _wording(samples: list[Item], register: str) -> Item:
    written = [each for each in samples if not register or each.get("register", "") in ("", register)]
    used = {
        part: Counter(filter(None, (each.get(part) for each in written))) for part in ("greeting", "called", "sign_off")
    }
    for doubtful in {each["sign_off"] for each in written if each["doubtful"]}:
        if used["sign_off"][doubtful] < max(3, len(written) / 3):  # too rare to be the owner's nickname
            del used["sign_off"][doubtful]
    return {part: counts.most_common(1)[0][0] for part, counts in used.items() if counts}


def expire_replies(session: Session, cutoff: str) -> int:
    """Erase the text of replies before `cutoff`, a `sortable_time`. The habits stay."""
    count = 0
    for key, item in session.get("sent").items():
        if old := [sample for sample in item["samples"] if "text" in sample and sample["date"] < cutoff]:
            for sample in old:
                del sample["text"], sample["recipients"]
            session.put("sent", key, item)
            count += len(old)
    return count
