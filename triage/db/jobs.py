"""Work that is still to do.

A job is written in the transaction of its cause, so neither exists without the other. The worker hands due jobs
to the queue, and a job is deleted when it has succeeded.
"""

import math
import random
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select

from triage.db.database import lock, upsert
from triage.db.tables import jobs


class Rank(IntEnum):
    """Lower goes first. The numbers are stored: housekeeping that an older release stored as 2 runs with bulk mail."""

    PROMPT = 0  # the owner is waiting for it
    MAIL = 1
    BULK = 2  # newsletters and the like, which people's mail and alerts overtake
    LATER = 3


@dataclass(frozen=True)
class Job:
    id: int
    account: str
    kind: str
    subject: str
    payload: dict[str, Any]
    lane: str
    rank: int
    once: str | None
    due_at: datetime
    queued_at: datetime | None
    tries: int
    failures: int
    problem: str | None


def add(
    connection: Connection,
    account: str,
    kind: str,
    due_at: datetime,
    *,
    subject: str = "",
    payload: dict[str, Any] | None = None,
    lane: str | None = None,
    rank: Rank = Rank.LATER,
) -> None:
    """Add a job. One with no subject is about the whole account, and is not added while its like waits to start."""
    row = {
        "account": account,
        "kind": kind,
        "subject": subject,
        "payload": payload or {},
        "lane": lane or f"{kind} {account}",
        "rank": int(rank),
        "once": None if subject else f"{kind} {account}",
        "due_at": due_at,
        "tries": 0,
        "failures": 0,
    }
    connection.execute(upsert(connection, jobs).on_conflict_do_nothing(), row)


def advance(
    connection: Connection, account: str, mail_id: str, thread_id: str, due_at: datetime, rank: Rank = Rank.PROMPT
) -> None:
    """Have a mail's graph take its next steps."""
    add(connection, account, "advance", due_at, subject=mail_id, lane=f"thread {thread_id}", rank=rank)


_QUEUED = jobs.c.queued_at.is_not(None)
_READY = (
    jobs.c.queued_at.is_(None),
    jobs.c.due_at <= bindparam("now"),
    jobs.c.lane.not_in(select(jobs.c.lane).where(_QUEUED).correlate(None)),
)
_COUNT_QUEUED = select(jobs.c.account, func.count()).where(_QUEUED).group_by(jobs.c.account)
_ANY_READY = select(jobs.c.id).where(*_READY, jobs.c.account.in_(bindparam("accounts"))).limit(1)
_BEST_RANKS = (
    select(jobs.c.account, func.min(jobs.c.rank).label("rank"))
    .where(*_READY, jobs.c.account.in_(bindparam("accounts")))
    .group_by(jobs.c.account)
)
_NEXT = (
    select(jobs.c.id, jobs.c.lane)
    .where(*_READY, jobs.c.account == bindparam("account"))
    .order_by(jobs.c.queued_at, jobs.c.rank, jobs.c.id)  # as in the index
    .limit(bindparam("most"))
)


def count_queued(connection: Connection, accounts: Collection[str]) -> Counter[str]:
    return Counter({account: count for account, count in connection.execute(_COUNT_QUEUED) if account in accounts})


def any_due(connection: Connection, accounts: Collection[str], now: datetime) -> bool:
    return connection.scalar(_ANY_READY, {"accounts": list(accounts), "now": now}) is not None


def take_due(
    connection: Connection, accounts: Collection[str], now: datetime, limit: int, share: int | None = None
) -> list[Job]:
    """Mark due jobs as queued: one for each lane, and from the accounts in turn, so that no flood starves one.

    No account gets more than its `share` under way at a time.
    """
    lock(connection, "jobs")
    under_way = count_queued(connection, accounts)
    found = connection.execute(_BEST_RANKS, {"accounts": list(accounts), "now": now})
    ranks = {row.account: row.rank for row in found}
    turns = sorted(ranks, key=lambda account: (under_way[account], ranks[account], random.random()))[:limit]
    first_of_lane: dict[str, int] = {}
    for position, account in enumerate(turns):
        most = math.ceil((limit - len(first_of_lane)) / (len(turns) - position))
        if share is not None:
            most = max(0, min(most, share - under_way[account]))
        for job_id, lane in connection.execute(_NEXT, {"account": account, "now": now, "most": most}):
            first_of_lane.setdefault(lane, job_id)
    if not first_of_lane:
        return []
    taken = jobs.update().where(jobs.c.id.in_(first_of_lane.values()))
    rows = connection.execute(taken.values(queued_at=now, tries=jobs.c.tries + 1).returning(jobs))
    return sorted((Job(**row) for row in rows.mappings()), key=lambda job: (job.rank, job.id))


def _this_try(job_id: int, tries: int) -> tuple[ColumnElement[bool], ...]:
    """A worker that wakes after its job was taken over must not change the job."""
    return jobs.c.id == job_id, jobs.c.tries == tries, _QUEUED


def get_queued(connection: Connection, job_id: int, tries: int) -> Job | None:
    """The job, unless this try of it is over."""
    row = connection.execute(select(jobs).where(*_this_try(job_id, tries))).first()
    return Job(*row) if row else None


def queued(connection: Connection) -> list[Job]:
    return [Job(*row) for row in connection.execute(select(jobs).where(_QUEUED))]


def mark_started(connection: Connection, job: Job) -> None:
    """From here on, new cause for the same work makes a new job. This one does the work of any that were postponed."""
    postponed = jobs.delete().filter_by(account=job.account, kind=job.kind, subject="", queued_at=None, once=None)
    connection.execute(postponed.filter_by(failures=0))
    connection.execute(jobs.update().filter_by(id=job.id).values(once=None))


def presume_failure(connection: Connection, job: Job) -> None:
    """Count this try as failed until it records a result."""
    connection.execute(jobs.update().where(*_this_try(job.id, job.tries)).values(failures=job.failures + 1))


def finish(connection: Connection, job: Job) -> None:
    connection.execute(jobs.delete().where(*_this_try(job.id, job.tries)))


def put_back(
    connection: Connection, job: Job, due_at: datetime, problem: str | None = None, *, failed: bool = False
) -> bool:
    """False if this try of the job was over already."""
    values = {"queued_at": None, "due_at": due_at, "problem": problem, "failures": job.failures + failed}
    return connection.execute(jobs.update().where(*_this_try(job.id, job.tries)).values(values)).rowcount == 1


def stuck(connection: Connection, accounts: Collection[str], limit: int = 100) -> list[Job]:
    query = select(jobs).where(jobs.c.problem.is_not(None), jobs.c.account.in_(accounts)).order_by(jobs.c.id)
    return [Job(*row) for row in connection.execute(query.limit(limit))]


def retry_stuck(connection: Connection, accounts: Collection[str], now: datetime) -> None:
    statement = jobs.update().where(jobs.c.problem.is_not(None), jobs.c.account.in_(accounts))
    connection.execute(statement.values(due_at=now))


def any_ahead(connection: Connection, accounts: Collection[str], by: datetime) -> bool:
    """Whether a job is running, due by then, or only waiting out an undo window."""
    ahead = or_(_QUEUED, jobs.c.due_at <= by, jobs.c.problem.is_(None))
    return connection.scalar(select(jobs.c.id).where(ahead, jobs.c.account.in_(accounts)).limit(1)) is not None
