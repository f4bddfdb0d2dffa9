"""Sending the daily digest, once a day across restarts and workers."""

from typing import TYPE_CHECKING

from memory import Memory
from triage.approvals.service import Approvals
from triage.db import key_values, web_links
from triage.db.jobs import Job
from triage.domain import Postponed, TriageError
from triage.reports.digest import as_text, digest_of
from triage.worker import notifications

if TYPE_CHECKING:
    from triage.worker.services import Services

_SENT = "digest sent"


def deliver(services: "Services", job: Job) -> None:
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
        url = web_links.url(connection, settings.web)
    text = as_text(digest, details=settings.notify.details, quote=notifications.as_text)
    notifications.send(settings, account, f"Digest of {account}, {digest.day:%a %d %b}", f"{text}\n\n{url}/digest")
