"""What each kind of job does. Every one is safe to repeat. The kinds' names are a stored format."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from memory import Event, Situation
from triage.agent import runner
from triage.approvals import follow_ups, lifecycle
from triage.db import accounts, cards, jobs, mails
from triage.db.jobs import Job
from triage.domain import Mail, Postponed, TriageError
from triage.llm.errors import BudgetSpent, ModelMisbehaved, ModelUnavailable
from triage.mail.connect import open_mirror
from triage.mail.mailbox import MailboxError
from triage.scheduling.slots import add_working_days
from triage.worker import digests, mirror, notifications, retention
from triage.worker.services import Services

log = logging.getLogger(__name__)

QUIET_FAILURES = 3  # a dropped connection is not worth the owner's attention
LONGEST_PAUSE = timedelta(minutes=10)
_LEAP_DAYS = 60  # tidying expires dated facts, so it waits until a leap of the clock this long is confirmed


def advance(services: Services, job: Job) -> None:
    account = services.accounts[job.account]
    runner.advance(services.graph, services.of_account(job.account), job.subject)
    if job.problem or open_mirror(account.mailbox):
        with services.db.write() as connection:
            if job.problem:
                lifecycle.clear_alert(connection, job.account, "model", services.clock())
            mirror.request(connection, account, services.clock())


def sync(services: Services, job: Job) -> None:
    """One batch at a time, so that other work gets its turn. An account that fails pauses alone."""
    try:
        more = services.sync(job.account).read_new()
    except TriageError as error:
        _pause(services, job.account, error)
        return
    with services.db.write() as connection:
        accounts.lock(connection, job.account)
        if accounts.get(connection, job.account).failures:
            accounts.update(connection, job.account, problem=None, failures=0, paused_until=None)
            lifecycle.clear_alert(connection, job.account, "sync", services.clock())
        if more:
            jobs.add(connection, job.account, "sync", services.clock())
        else:
            mirror.request(connection, services.accounts[job.account], services.clock())
    if not more:
        _follow_up(services, job.account)


def _pause(services: Services, account: str, error: TriageError) -> None:
    now = services.clock()
    log.warning("account paused", extra={"account": account, "cause": str(error)})
    with services.db.write() as connection:
        accounts.lock(connection, account)
        failures = accounts.get(connection, account).failures + 1
        pause = min(timedelta(seconds=5 * 2 ** min(failures - 1, 10)), LONGEST_PAUSE)
        needs_owner = not isinstance(error, MailboxError) or error.needs_owner
        if needs_owner:  # frequent bad logins get an account locked
            pause = LONGEST_PAUSE
        accounts.update(connection, account, problem=str(error), failures=failures, paused_until=now + pause)
        if (needs_owner and failures == 1) or failures % 100 == QUIET_FAILURES:
            text = f"Account {account} is paused: {str(error).rstrip('.')}. It will resume where it stopped."
            lifecycle.alert(connection, account, "sync", text, now)


def history(services: Services, job: Job) -> None:
    try:
        more = services.sync(job.account).read_history()
    except MailboxError as error:
        raise Postponed(f"the import of older mail is waiting: {error}") from error
    if more:
        with services.db.write() as connection:
            jobs.add(connection, job.account, "history", services.clock())
    else:
        _follow_up(services, job.account)


def _follow_up(services: Services, name: str) -> None:
    """Done after a sync, so that no nudge is offered while its answer lies unread."""
    settings = services.settings.follow_ups
    if not settings.enabled:
        return
    owner, now = services.accounts[name].owner, services.clock()
    hours = services.memory.account(name).recall([], Situation(sender="", for_prompt=False)).working_hours

    def due(mail: Mail) -> datetime:
        return add_working_days(mail.date, settings.working_days, hours, owner.zone)

    with services.db.write() as connection:
        accounts.lock(connection, name)
        follow_ups.track(connection, name, owner, now, due)
        if accounts.get(connection, name).history_left == 0:  # until then, an archived answer may still turn up
            follow_ups.offer_nudges(connection, name, now)


def file_sent(services: Services, job: Job) -> None:
    with services.db.read() as connection:
        card = cards.get(connection, job.subject)
    try:
        for raw in services.sent_mail(card):
            services.accounts[job.account].mailbox.file_sent(raw)
    except MailboxError as error:
        raise Postponed(f"a mail was sent, and its copy is waiting to be filed in Sent: {error}") from error


def dismiss(services: Services, job: Job) -> None:
    with services.db.write() as connection:
        accounts.lock(connection, job.account)
        lifecycle.take_verdict(connection, cards.get(connection, job.subject), services.clock())


def learn(services: Services, job: Job) -> None:
    with services.db.read() as connection:
        mail = mails.get(connection, job.subject)
    withheld = mail.withheld(services.models.settings.withholds)
    owner_name = services.accounts[job.account].settings.name
    event = Event.model_validate(job.payload | {"owner_name": owner_name, "withheld": withheld})
    model = None if withheld else services.models.get("learn", job.account, mail.id)
    try:
        changes = services.memory.account(job.account).learn(event, model.structured if model else None)
    except ModelUnavailable as error:
        until = error.until if isinstance(error, BudgetSpent) else None
        raise Postponed(f"a lesson is waiting for the model: {error}", until) from None
    except ModelMisbehaved:
        changes = services.memory.account(job.account).learn(event, None)
    with services.db.write() as connection:
        for change in changes:
            mails.note(connection, mail.id, services.clock(), f"Learned {change.ref}: {change.after.text}")


def adapt(services: Services, job: Job) -> None:
    account = services.of_account(job.account)
    account.classifier.adapt(account.owner)


def tidy(services: Services, job: Job) -> None:
    if job.payload.get("leap_days", 0) < _LEAP_DAYS:
        services.memory.account(job.account).tidy()


TASKS: dict[str, Callable[[Services, Job], None]] = {
    "advance": advance,
    "sync": sync,
    "history": history,
    "file_sent": file_sent,
    "dismiss": dismiss,
    "learn": learn,
    "adapt": adapt,
    "tidy": tidy,
    "mirror": mirror.reconcile,
    "announce": notifications.announce,
    "digest": digests.deliver,
    "expire": retention.expire,
}
