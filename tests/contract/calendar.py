"""What every Calendar does. Subclass CalendarContract and give it a `rig` fixture with:

    calendar          the Calendar under test: empty, for an owner in ZONE
    add_timed(start, end, *, title="Busy", transparent=False)
    add_all_day(first, days)             an opaque event of whole days
    add_weekly(start, end, count)        repeats by the wall clock of ZONE
    fail()                               from now on the calendar cannot be read
    supports          those of FEATURES that the service has; tests of the others are skipped
    invites           whether the calendar invites the guests itself

A rig needs only the methods for what it supports.
"""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from triage.domain import Address, Meeting, Owner, Span
from triage.scheduling.calendar import CalendarError

ZONE = ZoneInfo("Europe/Berlin")
OWNER = Owner(address="me@example.org", name="Mika Example", timezone=ZONE.key)
FEATURES = frozenset({"all_day", "recurring", "transparent", "failure", "booking", "idempotent_booking"})
UID = "0123456789abcdef0123456789abcdef"


def at(day, hour=0, minute=0):
    """A time in March 2026, whose 2nd is a Monday. The clocks go forward on the 29th."""
    return datetime(2026, 3, day, hour, minute, tzinfo=ZONE)


def span(start, end):
    return Span(start=start.astimezone(UTC), end=end.astimezone(UTC))


WEEK = span(at(2), at(9))
MEETING = Meeting(
    organizer=Address(email=OWNER.address, name=OWNER.name),
    attendees=(Address(email="sato@example.com", name="佐藤, 花子"),),
    title="打ち合わせ; plans, and more",
    start=at(4, 14),
    end=at(4, 14, 30),
)


def need(rig, feature):
    assert feature in FEATURES
    if feature not in rig.supports:
        pytest.skip(f"this calendar has no {feature.replace('_', ' ')}")


class CalendarContract:
    @pytest.fixture
    def meeting(self):
        return MEETING

    def test_an_empty_calendar_is_free(self, rig):
        assert rig.calendar.busy(WEEK) == []

    def test_events_are_busy_in_order(self, rig):
        rig.add_timed(at(5, 15), at(5, 16))
        rig.add_timed(at(3, 10), at(3, 10, 30))
        assert rig.calendar.busy(WEEK) == [span(at(3, 10), at(3, 10, 30)), span(at(5, 15), at(5, 16))]

    def test_an_event_that_only_touches_the_span_is_left_out(self, rig):
        rig.add_timed(at(3, 9), at(3, 10))
        rig.add_timed(at(3, 11), at(3, 12))
        assert rig.calendar.busy(span(at(3, 10), at(3, 11))) == []

    def test_an_event_that_surrounds_the_span_covers_it(self, rig):
        rig.add_timed(at(2, 9), at(6, 17))
        [busy] = rig.calendar.busy(span(at(4, 10), at(4, 11)))
        assert busy.start <= at(4, 10)
        assert busy.end >= at(4, 11)

    def test_an_event_added_later_is_seen(self, rig):
        assert rig.calendar.busy(WEEK) == []
        rig.add_timed(at(3, 10), at(3, 11))
        assert rig.calendar.busy(WEEK) == [span(at(3, 10), at(3, 11))]

    def test_titles_never_leave_the_calendar(self, rig):
        rig.add_timed(at(3, 10), at(3, 11), title="Oncologist")
        found = rig.calendar.check()
        assert found
        assert "Oncologist" not in found + repr(rig.calendar.busy(WEEK))

    def test_a_transparent_event_leaves_its_time_free(self, rig):
        need(rig, "transparent")
        rig.add_timed(at(3, 10), at(3, 11), transparent=True)
        assert rig.calendar.busy(WEEK) == []

    def test_an_all_day_event_follows_the_owners_midnights(self, rig):
        need(rig, "all_day")
        rig.add_all_day(date(2026, 3, 4), 2)
        assert rig.calendar.busy(WEEK) == [span(at(4), at(6))]
        assert rig.calendar.busy(span(at(4), at(4, 0, 30)))
        assert not rig.calendar.busy(span(at(6), at(6, 0, 30)))

    def test_a_weekly_event_keeps_its_hour_when_the_clocks_change(self, rig):
        need(rig, "recurring")
        rig.add_weekly(at(16, 10), at(16, 11), 3)
        within = span(at(20), at(20) + timedelta(days=30))
        assert rig.calendar.busy(within) == [span(at(23, 10), at(23, 11)), span(at(30, 10), at(30, 11))]

    def test_a_calendar_that_fails_is_never_free(self, rig):
        need(rig, "failure")
        assert rig.calendar.busy(WEEK) == []
        rig.fail()
        with pytest.raises(CalendarError):
            rig.calendar.busy(WEEK)
        with pytest.raises(CalendarError):
            rig.calendar.check()

    def test_an_unknown_meeting_is_not_booked(self, rig):
        assert not rig.calendar.has(UID)

    def test_booking_takes_the_time_unless_the_calendar_is_read_only(self, rig, meeting):
        assert tuple(rig.calendar.book(UID, meeting)) == (() if rig.invites else meeting.attendees)
        assert rig.calendar.busy(WEEK) == ([meeting.span] if "booking" in rig.supports else [])

    def test_booking_twice_makes_one_event_and_gives_one_answer(self, rig, meeting):
        for _ in range(2):
            assert tuple(rig.calendar.book(UID, meeting)) == (() if rig.invites else meeting.attendees)
        if "idempotent_booking" in rig.supports:
            assert rig.calendar.has(UID)
            assert not rig.calendar.has(UID[::-1])
            assert rig.calendar.busy(WEEK) == [meeting.span]
