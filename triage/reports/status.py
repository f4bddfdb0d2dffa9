"""What is waiting, what is stuck and what has been spent."""

from dataclasses import dataclass
from datetime import datetime

from triage.approvals.service import Approvals
from triage.db import accounts, cards, jobs, usage, workers
from triage.db.jobs import Job
from triage.db.usage import Totals


@dataclass(frozen=True)
class AccountStatus:
    name: str
    address: str
    synced_at: datetime | None
    problem: str | None
    paused_until: datetime | None
    history_left: int | None  # None until the import starts
    waiting: dict[str, int]  # cards, by kind
    spent_today: Totals


@dataclass(frozen=True)
class Status:
    accounts: list[AccountStatus]
    workers: int
    stuck: list[Job]


def status_of(approvals: Approvals) -> Status:
    now = approvals.clock()
    today = usage.day_of(now, approvals.settings.zone)
    with approvals.db.read() as connection:
        states = accounts.every(connection)
        listed = [
            AccountStatus(
                name=name,
                address=approvals.owner(name).address,
                synced_at=state.synced_at if state else None,
                problem=state.problem if state else None,
                paused_until=state.paused_until if state else None,
                history_left=state.history_left if state else None,
                waiting=cards.count_waiting(connection, [name], now),
                spent_today=usage.totals(connection, today, name),
            )
            for name, state in ((name, states.get(name)) for name in approvals.accounts)
        ]
        return Status(listed, len(workers.alive(connection)), jobs.stuck(connection, approvals.accounts))


def retry(approvals: Approvals) -> None:
    """Try paused accounts and stuck jobs again now."""
    now = approvals.clock()
    with approvals.db.write() as connection:
        jobs.retry_stuck(connection, approvals.accounts, now)
        for name in sorted(approvals.accounts):
            accounts.update(connection, name, paused_until=None)
            jobs.add(connection, name, "sync", now, rank=jobs.Rank.PROMPT)
