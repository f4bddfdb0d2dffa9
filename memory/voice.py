"""How the owner writes, as Sent shows it: overall and to each correspondent."""

import statistics
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from memory.database import Item
from memory.languages import Languages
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
        language = languages.written_in(parts.body)
        sample: Item = {
            "id": digest(mail.id),
            "date": sortable_time(mail.date),
            "language": language.code,
            "sign_off": parts.sign_off,
            "doubtful": names_another(parts.sign_off, mail.owner_name),
            "length": len(parts.body.split() if language.spaces else parts.body),
        }
        alone = len(recipients) == 1
        greeting = {"greeting": parts.greeting} if alone else {}
        fresh.setdefault(EVERYONE, []).append(sample if parts.personal else sample | greeting)
        if len(recipients) <= _MAX_RECIPIENTS:
            reply = {"text": one_line(parts.body)[:REPLY_LIMIT], "recipients": recipients} if mail.is_reply else {}
            for recipient in recipients:
                fresh.setdefault(recipient, []).append(sample | greeting | reply)
    stored = session.get("sent", list(fresh))
    for key, samples in fresh.items():
        known = stored.get(key, {}).get("samples", [])
        merged = {sample["id"]: sample for sample in (*samples, *known)}
        newest = sorted(merged.values(), key=lambda sample: (sample["date"], sample["id"]), reverse=True)
        newest = newest[: _SAMPLES_OVERALL if key == EVERYONE else _SAMPLES_EACH]
        if newest != known:
            session.put("sent", key, {"samples": newest})
            session.put("voice", key, _habits(languages, newest))


def _habits(languages: Languages, samples: list[Item]) -> Item:
    """For each language: how many mails, their usual length, and the greeting and sign-off used most."""
    habits = {}
    for language in {sample["language"] for sample in samples}:
        written = [sample for sample in samples if sample["language"] == language]
        habit: Item = {"mails": len(written), "length": statistics.median_low(each["length"] for each in written)}
        habit["unit"] = "words" if languages.writable(language).spaces else "characters"
        greetings = Counter(each["greeting"] for each in written if each.get("greeting"))
        sign_offs = Counter(each["sign_off"] for each in written if each["sign_off"])
        for doubtful in {each["sign_off"] for each in written if each["doubtful"]}:
            if sign_offs[doubtful] < max(3, len(written) / 3):  # too rare to be the owner's nickname
                del sign_offs[doubtful]
        for part, used in (("greeting", greetings), ("sign_off", sign_offs)):
            if used:
                habit[part] = used.most_common(1)[0][0]
        habits[language] = habit
    return habits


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
