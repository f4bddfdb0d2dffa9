"""Health, readiness and Prometheus metrics. They are read from the database, so every process gives the same."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from triage.approvals.service import Approvals
from triage.db import accounts, listing, usage, workers
from triage.web.access import Services, Visitor, WebServices

router = APIRouter(include_in_schema=False)

POLLS_MISSED = 10
SHORTEST_STALL = timedelta(minutes=1)


@router.api_route("/healthz", methods=["GET", "HEAD"])
def health(services: Services) -> dict[str, str]:
    """A process that has just started gets time for its first sync."""
    return _check_synced(services, grace_from=services.started_at)


@router.api_route("/readyz", methods=["GET", "HEAD"])
def readiness(services: Services) -> dict[str, str]:
    return _check_synced(services, grace_from=None)


def _check_synced(services: WebServices, grace_from: datetime | None) -> dict[str, str]:
    """This needs no sign-in, so it names no account."""
    with services.db.read() as connection:
        synced = {name: state.synced_at for name, state in accounts.every(connection).items()}
    longest = max(POLLS_MISSED * timedelta(seconds=services.settings.poll_seconds), SHORTEST_STALL)
    for name in services.settings.accounts:
        if not any(moment and abs(services.clock() - moment) <= longest for moment in (synced.get(name), grace_from)):
            raise HTTPException(503, "mail has not been synced lately; see `triage status`")
    return {"status": "ok"}


@router.get("/metrics")
def metrics(visitor: Visitor) -> Response:
    registry = CollectorRegistry()
    registry.register(_Gauges(visitor.approvals))
    if visitor.credential.accounts is None:  # the process works for every account
        ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Gauges(Collector):
    def __init__(self, approvals: Approvals) -> None:
        self._approvals = approvals

    def collect(self) -> Iterator[GaugeMetricFamily]:
        names, now = self._approvals.accounts, self._approvals.clock()
        today = usage.day_of(now, self._approvals.settings.zone)
        with self._approvals.db.read() as connection:
            states = [state for name, state in accounts.every(connection).items() if name in names]
            spent = [each for each in usage.per_account(connection, today).items() if each[0] in names]
            alive = len(workers.alive(connection))
            waiting = listing.waiting_cards(connection, names, now)
            decided = listing.decided_mails(connection, names, now - timedelta(days=1))
            approved = listing.approved_actions(connection, names, now - timedelta(days=1))
            due, stuck = listing.due_jobs(connection, names, now), listing.stuck_jobs(connection, names)
        synced = [(state.account, state.synced_at.timestamp() if state.synced_at else 0) for state in states]

        yield GaugeMetricFamily("triage_workers", "Workers that are running.", alive)
        yield _gauge("last_sync_timestamp_seconds", "When mail was last synced; 0 for never.", synced)
        yield _gauge("account_paused", "1 while sync is failing.", ((it.account, bool(it.problem)) for it in states))
        yield _gauge("cards_waiting", "Cards that wait, without the snoozed.", waiting, "kind")
        yield _gauge("mails_last_day", "Mails decided in the last 24 hours.", decided, "decision")
        yield _gauge("actions_last_day", "Replies and meetings approved in the last 24 hours.", approved, "status")
        yield _gauge("jobs_due", "Jobs that are running or wait for a worker.", due, "kind")
        yield _gauge("jobs_stuck", "Jobs that failed, were postponed or are taking too long.", stuck, "kind")
        yield _gauge("model_calls_today", "Model calls today.", ((name, it.calls) for name, it in spent))
        yield _gauge("model_tokens_today", "Model tokens today.", ((name, it.tokens) for name, it in spent))
        yield _gauge("model_dollars_today", "Their cost, where known.", ((name, it.dollars) for name, it in spent))


def _gauge(name: str, meaning: str, rows: Iterable[Sequence[Any]], *labels: str) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"triage_{name}", meaning, labels=["account", *labels])
    for *values, number in rows:
        gauge.add_metric(values, number)
    return gauge
