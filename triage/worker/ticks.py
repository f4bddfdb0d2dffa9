"""What the scheduler does at intervals. A tick only adds jobs, and duplicates from other workers are harmless."""

from triage.db import accounts, jobs, key_values
from triage.worker import notifications
from triage.worker.services import Services

ROUTINE_SECONDS = 15


def resume(services: Services) -> None:
    """A start is the owner's cue that something may have been fixed, so nothing waits out its pause."""
    with services.db.write() as connection:
        jobs.retry_stuck(connection, list(services.accounts), services.clock())
        for name in sorted(services.accounts):
            accounts.update(connection, name, paused_until=None)


def poll(services: Services, only: str | None = None) -> None:
    now = services.clock()
    with services.db.write() as connection:
        states = accounts.every(connection)
        for name in [only] if only else sorted(services.accounts):
            if (states[name].paused_until or now) <= now:
                jobs.add(connection, name, "sync", now, rank=jobs.Rank.PROMPT)


def routine(services: Services) -> None:
    notifications.tick(services)
    settings, now = services.settings, services.clock()
    local = {name: now.astimezone(account.owner.zone) for name, account in settings.accounts.items()}
    today = {name: moment.date().isoformat() for name, moment in local.items()}
    _daily(services, "upkeep", today, ("adapt", "tidy", "expire"))
    if settings.digest.enabled:
        due = [name for name in today if local[name].time() >= settings.digest.at]
        _daily(services, "digest", {n: today[n] for n in due if settings.notify.destinations(n).given}, ("digest",))


def _daily(services: Services, what: str, days: dict[str, str], kinds: tuple[str, ...]) -> None:
    """Add jobs for each account once on its day, across restarts and workers."""
    with services.db.read() as connection:
        last = key_values.of_every_account(connection, f"last {what}")
    for name, day in days.items():
        if last.get(name, "") < day:
            with services.db.write() as connection:
                if key_values.claim_day(connection, name, f"last {what}", day):
                    for kind in kinds:
                        jobs.add(connection, name, kind, services.clock(), subject=day)
