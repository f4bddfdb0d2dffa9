import threading
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.google_rig import SERVERS, google_rig
from triage.deadline import deadline
from triage.domain import Address, Meeting, Span, Unclear
from triage.providers.google.calendar import GoogleCalendar
from triage.scheduling.calendar import CalendarError

BERLIN = ZoneInfo("Europe/Berlin")
UID = "0123456789abcdef" * 2


def hours(first, last):
    midnight = datetime(2026, 3, 29, tzinfo=UTC)  # Berlin's clocks go forward an hour later
    return Span(start=midnight + timedelta(hours=first), end=midnight + timedelta(hours=last))


MEETING = Meeting(
    organizer=Address(email="me@example.org"),
    attendees=(Address(email="ada@example.com", name="Ada"),),
    title="Budget",
    description="<b>Figures</b>",
    **dict(hours(0.5, 1.5)),
)


@pytest.fixture
def rig(request, tmp_path):
    with google_rig(tmp_path, getattr(request, "param", "fake")) as rig:
        yield rig


def calendar(rig, *names):
    return GoogleCalendar(rig.new_access(), names or ["primary"], BERLIN)


def test_busy_times_of_many_calendars_come_in_order(rig):
    rig.calendar.calendars |= {f"team{number}@group.example": {} for number in range(55)}
    rig.add_event(**dict(hours(14, 15)))
    rig.add_event(**dict(hours(9, 10)), calendar="team54@group.example")
    assert calendar(rig, *rig.calendar.calendars).busy(hours(0, 24)) == [hours(9, 10), hours(14, 15)]


def test_a_long_period_is_asked_for_in_parts(rig):
    rig.add_event(**dict(hours(5000, 5001)))
    assert calendar(rig).busy(hours(0, 24 * 365)) == [hours(5000, 5001)]


@pytest.mark.parametrize("rig", SERVERS, indirect=True)
def test_a_missing_calendar_is_never_free(rig):
    with pytest.raises(CalendarError, match=r"team \(notFound\)"):
        calendar(rig, "primary", "team").busy(hours(0, 24))


def test_an_erroring_calendar_or_a_revoked_token_is_never_free(rig):
    rig.calendar.errors["primary"] = "internalError"
    with pytest.raises(CalendarError, match="internalError"):
        calendar(rig).busy(hours(0, 24))
    rig.oauth.revoke()
    with pytest.raises(CalendarError, match="triage login"):
        calendar(rig).busy(hours(0, 24))


def test_a_booking_invites_once_and_keeps_its_times_across_a_clock_change(rig):
    assert calendar(rig).book(UID, MEETING) == ()
    assert calendar(rig).book(UID, MEETING) == ()
    [event] = rig.events()
    assert event["start"] == {"dateTime": "2026-03-29T01:30:00+01:00", "timeZone": "Europe/Berlin"}
    assert event["end"]["dateTime"] == "2026-03-29T03:30:00+02:00"
    assert event["description"] == "&lt;b&gt;Figures&lt;/b&gt;"
    assert (rig.calendar.invited, rig.asked().count("events.insert")) == (["ada@example.com"], 1)


def test_a_lost_reply_still_books_once(rig):
    rig.lose_reply("events.insert")
    assert calendar(rig).book(UID, MEETING) == ()
    assert (len(rig.events()), rig.asked().count("events.insert")) == (1, 1)


def test_a_booking_that_did_not_arrive_is_an_error(rig):
    rig.lose_request("events.insert")
    with pytest.raises(CalendarError) as caught:
        calendar(rig).book(UID, MEETING)
    assert caught.value.temporary
    assert not calendar(rig).has(UID)


def test_a_booking_is_unclear_when_the_insert_and_the_look_up_both_time_out(rig):
    released = threading.Event()

    def hang(carry_out):
        event = carry_out()
        released.wait()
        return event

    rig.instead("events.insert", hang)
    google = calendar(rig)
    assert not google.has(UID)  # loads the client, which is slow
    with pytest.raises(Unclear), deadline(2):
        google.book(UID, MEETING)
    released.set()
    assert google.has(UID)
    assert google.book(UID, MEETING) == ()
    assert rig.calendar.invited == ["ada@example.com"]


@pytest.mark.parametrize(("status", "temporary"), [(503, True), (429, True), (400, False)])
def test_only_transient_trouble_is_temporary(rig, status, temporary):
    google = calendar(rig)
    for name in ("events.get", "freebusy.query"):
        rig.fail(name, status, times=100)
    for call in (lambda: google.busy(hours(0, 24)), lambda: google.has(UID), lambda: google.book(UID, MEETING)):
        with pytest.raises(CalendarError) as caught:
            call()
        assert caught.value.temporary is temporary


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_conflict_is_a_booking_unless_the_event_was_cancelled(rig, cancelled):
    calendar(rig).book(UID, MEETING)
    rig.fail("events.get", 404, "notFound")
    if cancelled:
        rig.cancel_event(UID)
        with pytest.raises(CalendarError, match="cancelled"):
            calendar(rig).book(UID, MEETING)
    else:
        assert calendar(rig).book(UID, MEETING) == ()
    assert rig.unfired() == []
    assert calendar(rig).has(UID) is not cancelled
    assert (rig.calendar.invited, rig.asked().count("events.insert")) == (["ada@example.com"], 2)


def test_a_read_only_account_reads_busy_times_and_books_nothing(tmp_path):
    with google_rig(tmp_path, extra="read_only = true") as rig:
        rig.add_event(**dict(hours(9, 10)))
        assert calendar(rig).busy(hours(0, 24)) == [hours(9, 10)]
        assert calendar(rig).book(UID, MEETING) == MEETING.attendees
        assert not calendar(rig).has(UID)
        assert len(rig.events()) == 1
