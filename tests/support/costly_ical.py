"""Invented calendars of under 200 kB that take from many seconds to hours to expand, and one that is merely full."""

from tests.support.ical import calendar, event

NEVER = "RRULE:FREQ=YEARLY;BYMONTH=4;BYMONTHDAY=31"
SPRING, AUTUMN = "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3", "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10"


def zone(name, *rules):
    parts = [
        f"BEGIN:STANDARD\r\nDTSTART:16010101T020000\r\nTZOFFSETFROM:+0100\r\nTZOFFSETTO:+0100\r\n{rule}\r\nEND:STANDARD"
        for rule in rules
    ]
    return "\r\n".join(["BEGIN:VTIMEZONE", f"TZID:{name}", *parts, "END:VTIMEZONE"])


def hour_in(name, *lines, day="20260303"):
    return event(f"DTSTART;TZID={name}:{day}T100000", "DURATION:PT1H", *lines)


def since(year, *lines):
    return event(f"DTSTART:{year:04}0101T000000Z", "DURATION:PT1H", *lines)


ZONES = {
    "rules that never match": calendar(zone("Own", *[NEVER] * 90), hour_in("Own")),
    "many rules": calendar(zone("Own", *[SPRING] * 1400), hour_in("Own")),
    "many zones": calendar(*(zone(f"Own{n}", SPRING, AUTUMN) for n in range(500)), hour_in("Own0")),
    "a rule for each second": calendar(zone("Own", SPRING, "RRULE:FREQ=SECONDLY"), hour_in("Own")),
    "an exception for each second": calendar(zone("Own", SPRING, f"{AUTUMN}\r\nEXRULE:FREQ=SECONDLY"), hour_in("Own")),
    "a rule that stands still": calendar(zone("Own", SPRING, f"{NEVER};INTERVAL=0"), hour_in("Own")),
}
SERIES = {
    "many hourly series": calendar(*(since(2020, "RRULE:FREQ=HOURLY") for _ in range(1000))),
    "many rules in one event": calendar(since(2020, *(f"RRULE:FREQ=HOURLY;COUNT={90000 + n}" for n in range(1500)))),
    "series that never match": calendar(*(since(2020, NEVER.replace("YEARLY", "HOURLY")) for _ in range(900))),
    "a position that never comes": calendar(since(2020, "RRULE:FREQ=HOURLY;BYMINUTE=0;BYSETPOS=2")),
    "a long list": calendar(since(1, f"RRULE:FREQ=YEARLY;BYYEARDAY={','.join(map(str, range(400, 20000)))}")),
    "endless occurrences": calendar(event("DTSTART:19000101T000000Z", "DURATION:P90000D", "RRULE:FREQ=HOURLY")),
}
OUTLOOK = "W. Europe Standard Time"
FULL = calendar(
    zone(OUTLOOK, SPRING, AUTUMN),
    zone("Own", SPRING, AUTUMN),
    *(hour_in(OUTLOOK, "RRULE:FREQ=WEEKLY", day="20240102") for _ in range(20)),
    *(hour_in("Own", "RRULE:FREQ=WEEKLY", day="20240102") for _ in range(5)),
    *(since(1604, "RRULE:FREQ=YEARLY", "TRANSP:TRANSPARENT") for _ in range(150)),
)
