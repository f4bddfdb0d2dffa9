"""Tables of invented, model-labelled wordings, as cases for tests.benchmarks.meeting_requests.

A line is `[SUBJECT ¦ ]TEXT => MEANING`. The owner is in Berlin, and it is Monday 2 March 2026 at 09:00, until a line
`@ TIME` says otherwise. A meaning is `no` (no request), `ask`, `any` (no time is named), or some of these:

    30m       the length               4@14:30    a start on 4 March
    4, 9-13   whole days               4@9-11     a window
    7/14      a day in July            4@am       a part of the day: am, lunch, pm or eve
"""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Berlin")
PARTS = {"am": "6-12", "lunch": "12-14", "pm": "12-18", "eve": "17-23"}


def cases(path):
    sent = "2026-03-02T09:00:00+01:00"
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("@ "):
            sent = line[2:]
            continue
        words, _, meaning = line.partition(" => ")
        subject, _, text = words.replace("\\n", "\n").rpartition(" ¦ ")
        case = {"language": path.stem, "sent": sent, "zone": ZONE.key, "subject": subject, "text": text}
        yield case | _meaning(meaning.split())


def _meaning(parts):
    meant = {"meeting": parts != ["no"], "ask": parts == ["ask"], "minutes": None, "starts": [], "windows": []}
    for part in (part for part in parts if part[0].isdigit()):
        days, _, hours = part.partition("@")
        if days.endswith("m"):
            meant["minutes"] = int(days[:-1])
            continue
        month, _, days = days.rpartition("/")
        first, last = (datetime(2026, int(month or 3), int(days.split("-")[n]), tzinfo=ZONE) for n in (0, -1))
        if hours and "-" not in PARTS.get(hours, hours):
            meant["starts"].append((first + _time(hours)).isoformat())
        else:
            start, end = PARTS.get(hours, hours or "0-24").split("-")
            meant["windows"].append([(first + _time(start)).isoformat(), (last + _time(end)).isoformat()])
    return meant


def _time(text):
    hour, _, minute = text.partition(":")
    return timedelta(hours=int(hour), minutes=int(minute or 0))
