from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from tests.contract.calendar import ZONE, at, span
from triage import languages
from triage.domain import Span
from triage.scheduling.requests import read_offers
from triage.scheduling.wording import describe

SLOT = span(at(3, 10), at(3, 10, 30))


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((SLOT, ZONE), "Tue 3 Mar, 10:00–10:30 CET"),
        ((SLOT, ZONE, "en", ZoneInfo("America/New_York")), "Tue 3 Mar, 10:00–10:30 CET (04:00 EST)"),
        ((SLOT, ZONE, "en", ZoneInfo("Europe/Paris")), "Tue 3 Mar, 10:00–10:30 CET"),
        ((SLOT, ZONE, "en", timezone(timedelta(hours=-10))), "Tue 3 Mar, 10:00–10:30 CET (Mon 2 Mar, 23:00 UTC-10:00)"),
        ((SLOT, ZoneInfo("Asia/Dubai")), "Tue 3 Mar, 13:00–13:30 UTC+04:00"),
        ((SLOT, ZoneInfo("Asia/Tokyo"), "ja"), "3月3日(火) 18:00〜18:30 JST"),
        ((span(at(3, 23), at(4, 1)), ZONE), "Tue 3 Mar, 23:00–Wed 4 Mar, 01:00 CET"),
        ((span(at(29, 1), at(29, 4)), ZONE), "Sun 29 Mar, 01:00 CET–04:00 CEST"),
    ],
)
def test_every_time_carries_its_zone(arguments, text):
    assert describe(*arguments) == text


@pytest.mark.parametrize("language", list(languages.packs()))
@pytest.mark.parametrize("theirs", ["Australia/Sydney", "America/Los_Angeles", "Asia/Kolkata"])
def test_an_offer_is_read_back_as_it_was_meant_when_it_is_another_day_for_them(language, theirs):
    zone = ZoneInfo("Europe/Berlin")
    now = datetime(2027, 1, 4, 6, tzinfo=zone)
    starts = [now + timedelta(days=2, hours=hours) for hours in (1, 8, 15)]
    spans = tuple(Span(start=start, end=start + timedelta(minutes=30)) for start in starts)
    times = "\n".join(f"- {describe(span, zone, language, ZoneInfo(theirs))}" for span in spans)
    assert read_offers(languages.template(language).offer.format(times=times), now, zone) == spans
