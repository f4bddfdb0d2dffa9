"""Sending news of cards, and the daily digest, through Apprise. Following a link in them approves nothing."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from memory import Memory
from triage.actions import Action
from triage.approvals import lifecycle
from triage.approvals.service import Approvals
from triage.db import cards, credentials, jobs, key_values
from triage.db.cards import News
from triage.db.database import Database
from triage.db.jobs import Job
from triage.deadline import deadline
from triage.domain import OWN_SUBJECT, Postponed, Priority, Proposal, TriageError
from triage.reports.digest import as_text, digest_of
from triage.settings import Settings, SettingsError

if TYPE_CHECKING:
    from triage.worker.services import Services

log = logging.getLogger(__name__)
logging.getLogger("apprise").propagate = False  # it logs URLs, which hold secrets

CARDS_LISTED = 5
MAX_QUOTE = 160
TIMEOUT_SECONDS = 20

_LAST, _SENT = "last notification", "digest sent"
# Chat services read mentions, links and tags even in plain text, and have no escape in common.
_LOOKALIKES = str.maketrans("<>[]@`", "‹›［］＠'")


def tick(services: "Services") -> None:
    notify, now = services.settings.notify, services.clock()
    names = [name for name in services.accounts if notify.destinations(name).given]
    if not names:
        return
    with services.db.read() as connection:
        with_news = cards.accounts_with_news(connection, names, now)
        due = [name for name in with_news if _may_notify(connection, services.settings, name, now)]
    for name in due:
        with services.db.write() as connection:
            jobs.add(connection, name, "announce", now)


def announce(services: "Services", job: Job) -> None:
    """An account's announcements share a lane, so they run one at a time across workers."""
    settings, account, now = services.settings, job.account, services.clock()
    with services.db.write() as connection:
        news = cards.unannounced(connection, account, now)
        if not (
            news and settings.notify.destinations(account).given and _may_notify(connection, settings, account, now)
        ):
            return
        url, mark = credentials.inbox_url(connection, settings.web), key_values.own_mark(connection)
    title = _counts(news) + (f" ({account})" if len(settings.accounts) > 1 else "")
    failure = _deliver(settings, account, title, _links(news, url, details=settings.notify.details), mark)
    with services.db.write(account) as connection:
        cards.mark_announced(connection, [each.card_id for each in news], now)
        key_values.put(connection, account, _LAST, now.isoformat())
        if failure:
            lifecycle.alert(connection, account, "notify", f"Some notifications do not arrive: {failure}.", now)
        else:
            lifecycle.clear_alert(connection, account, "notify", now)


def send(settings: Settings, account: str, title: str, body: str) -> None:
    """Notify now, if the account has anywhere to notify. Raises Postponed if no service took it."""
    if settings.notify.destinations(account).given:
        with closing(Database(settings.database_url)) as db, db.write() as connection:
            mark = key_values.own_mark(connection)
        _deliver(settings, account, title, body, mark)


def _quoted(untrusted: str) -> str:
    """One short line, in which no service finds markup or a mention."""
    line = "".join(letter for letter in " ".join(untrusted.split()) if unicodedata.category(letter) not in ("Cc", "Cf"))
    line = line.translate(_LOOKALIKES).replace("://", ": //")
    return line if len(line) <= MAX_QUOTE else line[: MAX_QUOTE - 1] + "…"


def _may_notify(connection: Connection, settings: Settings, account: str, now: datetime) -> bool:
    if settings.notify.is_quiet(now.astimezone(settings.zone).time()):
        return False
    last = key_values.get(connection, account, _LAST)
    return last is None or abs(now - datetime.fromisoformat(last)) >= timedelta(seconds=settings.notify.batch_seconds)


def _names(news: News) -> tuple[str, str]:
    """For one card of its kind, and for several."""
    kind = Proposal.kinds[news.kind]
    wish = " to approve" if issubclass(kind, Action) else ""
    return ("problem", "problems") if news.priority >= Priority.TROUBLE else (kind.noun + wish, kind.plural + wish)


def _counts(news: Sequence[News]) -> str:
    return ", ".join(f"{count} {names[count > 1]}" for names, count in Counter(map(_names, news)).items())


def _links(news: Sequence[News], url: str, *, details: bool) -> str:
    lines = []
    for each in news[:CARDS_LISTED]:
        about = each.text if each.sender is None else f"{each.sender}: {each.subject}"
        shown = f" · {_quoted(about or '')}" if details else ""
        lines += [f"{_names(each)[0].capitalize()}{shown}", f"{url}/cards/{each.card_id}", ""]
    if len(news) > CARDS_LISTED:
        lines += [f"And {len(news) - CARDS_LISTED} more", f"{url}/"]
    return "\n".join(lines)


def _deliver(settings: Settings, account: str, title: str, body: str, mark: str) -> str | None:
    """What failed, if only a part did. That is not tried again, since the other services would repeat themselves."""
    from apprise import Apprise, AppriseAsset, NotifyFormat  # slow to import

    try:
        urls = settings.notify.destinations(account).read()
    except SettingsError as error:
        raise Postponed(f"a notification is waiting: {error}") from None
    # The default images would be fetched from Apprise's repository.
    asset = AppriseAsset(app_id="Triage", app_desc="Triage", app_url="", image_url_mask="", image_url_logo="")
    content, subject, failures = f"{body.rstrip()}\n\n{mark}", f"{OWN_SUBJECT} {title}", []
    for position, url in enumerate(urls, 1):
        if (service := Apprise.instantiate(url, asset=asset)) is None:
            failures.append(f"URL {position} in [notify] is not one that Apprise knows")
            continue
        with deadline(TIMEOUT_SECONDS):  # Apprise's own timeout stops waiting, but leaves its thread running
            sent = Apprise(service).notify(content, subject, body_format=NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS)
        if not sent:
            failures.append(f"URL {position} in [notify] ({service.service_name}) refused it or could not be reached")
    if len(failures) == len(urls):
        raise Postponed(f"a notification is waiting: {'; '.join(failures)}")
    if failures:
        log.warning("a notification reached only some services", extra={"account": account, "cause": failures})
    return "; ".join(failures) or None


def daily_digest(services: "Services", job: Job) -> None:
    """The job's subject is its day. It is noted as sent first, since a lost digest is still there as a page."""
    approvals = Approvals(services.db, services.settings, services.clock)
    today = services.clock().astimezone(approvals.owner(job.account).zone).date().isoformat()
    with services.db.write() as connection:
        if job.subject != today or not key_values.claim_day(connection, job.account, _SENT, today):
            return
    try:
        send_digest(approvals, job.account, services.memory.account(job.account))
    except Postponed:
        with services.db.write() as connection:
            key_values.remove(connection, job.account, _SENT)
        raise


def send_digest(approvals: Approvals, account: str, memory: Memory) -> None:
    settings = approvals.settings
    if not settings.notify.destinations(account).given:
        raise TriageError(f"account {account} has nowhere to send its digest; add [notify], or use --print")
    digest = digest_of(approvals, account, memory)
    with approvals.db.read() as connection:
        url = credentials.inbox_url(connection, settings.web)
    text = as_text(digest, details=settings.notify.details, quote=_quoted)
    send(settings, account, f"Digest of {account}, {digest.day:%a %d %b}", f"{text}\n\n{url}/digest")
