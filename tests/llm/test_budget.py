from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from langchain_core.messages import AIMessage

from tests.support.scripted import HttpError, ScriptedModel, scripted_models
from triage.db import usage
from triage.db.database import Database
from triage.llm.errors import BudgetSpent, ModelUnavailable
from triage.llm.models import Models
from triage.llm.providers import price
from triage.settings.model import ModelSettings

HAIKU = "anthropic:claude-haiku-4-5"
TOKYO = ZoneInfo("Asia/Tokyo")


def costing(sent, received=0, **details):
    counted = {"input_tokens": sent, "output_tokens": received, "total_tokens": sent + received}
    return lambda _: AIMessage('{"ready": true}', usage_metadata=counted | {"input_token_details": details})


def calls_until_spent(models, most=30):
    for made in range(most):
        try:
            models.check("reply")
        except BudgetSpent:
            return made
    return most


def call(at, account="work", mail_id=None, dollars=0.5, reserved=False):
    return usage.Call(account, mail_id, at, "reply", HAIKU, 100, 40, 10, dollars, reserved)


def test_prices_come_from_the_shipped_table():
    assert price(HAIKU, 1000, 100) == pytest.approx(0.0015)
    assert price(HAIKU, 1000, 100, cached_tokens=800) < 0.0015 < price(HAIKU, 1000, 100, cache_write_tokens=800)
    assert price("google_genai:gemini-2.5-flash", 1000, 100) > 0
    assert [price(name, 1000, 100) for name in ("openai:home-made", "ollama:m", "ollama:m:cloud")] == [None, 0, None]


def test_a_call_is_booked_to_its_mail_with_cache_reads_and_writes(db, clock):
    script = costing(1000, 100, cache_read=500, cache_creation=0, ephemeral_5m_input_tokens=300)
    models = scripted_models(script, db, clock, name=HAIKU)
    models.get("learn", "work", "m1").json([AIMessage("x")], {"type": "object"})
    with db.read() as connection:
        booked = usage.calls_for_mail(connection, "m1")
        assert (usage.for_mail(connection, "m1").calls, usage.for_mail(connection, "m2").calls) == (1, 0)
    assert booked == [
        usage.Call("work", "m1", clock(), "learn", HAIKU, 1000, 500, 100, price(HAIKU, 1000, 100, 500, 300))
    ]
    assert models.spent().calls == 1


@pytest.mark.parametrize(
    ("settings", "calls"),
    [
        ({"name": HAIKU}, 4),
        ({"name": HAIKU, "daily_dollars": 0}, 0),
        ({"name": HAIKU, "daily_dollars": float("inf")}, 30),
        ({"name": HAIKU, "daily_tokens": 1_000_000}, 2),
        ({"name": "openai:unpriced"}, 4),
        ({"name": "openai:unpriced", "daily_tokens": 5_000_000}, 10),
        ({"name": "ollama:free", "daily_dollars": 0}, 30),
        ({"name": "ollama:free", "daily_tokens": 1_000_000}, 2),
    ],
)
def test_the_budget_is_on_by_default_except_for_a_free_model(settings, calls, clock):
    assert calls_until_spent(scripted_models(costing(500_000), clock=clock, **settings)) == calls


def test_the_budget_returns_at_the_owners_midnight(db, clock):
    settings = ModelSettings(name=HAIKU, daily_dollars=0.5)
    models = Models(settings, db, clock, TOKYO, build=lambda _: ScriptedModel(costing(500_000)))
    models.check("reply")
    with pytest.raises(BudgetSpent, match=r"\$0.5 \(model.daily_dollars\)") as caught:
        models.check("classify")
    assert caught.value.until == datetime(2026, 3, 3, tzinfo=TOKYO)
    clock.now = caught.value.until - timedelta(seconds=1)
    assert calls_until_spent(models) == 0
    clock.advance(seconds=1)
    assert calls_until_spent(models) == 1


def test_racing_workers_use_the_whole_budget_and_no_more(db, clock):
    def work(_):
        with closing(Database(db.url)) as own:
            limits = {"max_output_tokens": 1000, "daily_tokens": 10_700}
            return calls_until_spent(scripted_models(costing(10, 490), own, clock, **limits))

    with ThreadPoolExecutor(8) as pool:
        # Each call reserves a little over 1,000 tokens and uses 500, so the 20th starts at 9,500 and is the last.
        assert sum(pool.map(work, range(8))) == 20


def test_a_dead_workers_reservation_first_delays_and_then_counts_as_spent(db, clock):
    with db.write() as connection:
        usage.add(connection, call(clock(), dollars=2, reserved=True))
    models = scripted_models([], db, clock, name=HAIKU, timeout_seconds=0.05)
    with pytest.raises(ModelUnavailable, match="under way"):
        models.check("reply")
    clock.advance(minutes=1)
    assert calls_until_spent(models) == 0


@pytest.mark.parametrize(
    ("error", "billed"), [(HttpError(500), False), (ConnectionError(), False), (TimeoutError(), True)]
)
def test_a_failed_call_costs_nothing_unless_it_may_have_run(error, billed):
    models = scripted_models([error], name=HAIKU)
    with pytest.raises(ModelUnavailable):
        models.check("reply")
    assert (models.spent().dollars > 0, models.spent().output_tokens) == (billed, 0)


def test_a_server_that_counts_nothing_is_estimated():
    models = scripted_models(costing(0))
    models.check("reply")
    assert models.spent().input_tokens > 20 and models.spent().output_tokens > 0


def test_totals_go_by_mail_account_and_local_day(db):
    midnight = datetime(2026, 3, 3, tzinfo=TOKYO)
    with db.write() as connection:
        usage.add(connection, call(midnight - timedelta(seconds=1), mail_id="m1"))
        usage.add(connection, call(midnight, mail_id="m1", dollars=None))
        usage.add(connection, call(midnight, "home"))
    with db.read() as connection:
        assert usage.for_mail(connection, "m1") == usage.Totals(2, 200, 80, 20, 0.5, 110)
        assert str(usage.for_mail(connection, "m1")) == "2 calls, 220 tokens, $0.5000 and more at an unknown price"
        spans = [usage.day_of(midnight.astimezone(UTC) - timedelta(days=back), TOKYO) for back in range(3)]
        days = {span.start.date(): usage.totals(connection, span) for span in spans}
        today = usage.per_account(connection, usage.day_of(midnight, TOKYO))
        assert usage.totals(connection, account="work").calls == 2
    assert [(day, total.calls) for day, total in days.items()] == [(date(2026, 3, n), n - 1) for n in (3, 2, 1)]
    assert {name: str(total) for name, total in today.items()} == {
        "home": "1 call, 110 tokens, $0.5000",
        "work": "1 call, 110 tokens, price unknown",
    }


def test_the_day_that_clocks_go_forward_is_shorter():
    day = usage.day_of(datetime(2026, 3, 29, 12, tzinfo=UTC), ZoneInfo("Europe/Berlin"))
    assert day.end.timestamp() - day.start.timestamp() == 23 * 3600
