"""How well requests to meet are read: `python -m tests.benchmarks.meeting_requests [FILE] [--show] [--no-encoder]`.

Each line of FILE is JSON with language, sent, zone, subject, text, meeting, minutes, starts, windows and ask. Its mail
is built, parsed, sorted and read as the daemon does it, and gets one grade:

right   Exactly what was meant: no meeting, a question for the owner, or the same length and the same times.
asked   The owner would be asked, though the mail can be understood.
missed  A request was not seen, its length is not the one named, or only some of its times were read.
wrong   Triage could propose a time that was not meant, or any time where there is no request or it should have asked.

Windows are compared within Monday to Friday, 9 to 17, unless they lie outside those hours. The bounds of a part of the
day are nominal: there, the times that an empty calendar would give must lie inside, and the bounds within two hours.
"""

import argparse
import json
from collections import Counter, defaultdict
from datetime import datetime, time, timedelta
from email.message import EmailMessage
from pathlib import Path
from zoneinfo import ZoneInfo

from memory import WorkingHours
from triage.classify.classifier import decide_alone
from triage.classify.score import starting_weights
from triage.context.meeting_request import request_of
from triage.domain import Mail, Owner, Span
from triage.encoder import Encoder
from triage.mail.parse import parse
from triage.scheduling.slots import free_slots, merge, subtract, working_time
from triage.settings.sections import ClassifySettings

SET = Path(__file__).parent / "sets" / "meetings.jsonl"
GRADES = ("right", "asked", "missed", "wrong")
OFFICE = WorkingHours(days=frozenset(range(5)), start=time(9), end=time(17))
ANY_TIME = WorkingHours(days=frozenset(range(7)), start=time(7), end=time(23))
NOMINAL = {(6, 12), (12, 14), (12, 18), (17, 23)}
SLACK = timedelta(hours=2)
OWNER, SETTINGS = Owner(address="owner@example.org", name=""), ClassifySettings()


def read(case, encoder=None):
    sent = datetime.fromisoformat(case["sent"])
    message = EmailMessage()
    message["From"], message["To"] = "Sender <sender@example.com>", OWNER.address
    message["Subject"], message["Date"] = case["subject"], sent
    message.set_content(case["text"])
    parsed = parse(bytes(message))
    decision = decide_alone(parsed, OWNER, starting_weights(SETTINGS), SETTINGS, encoder=encoder)
    mail = Mail(id="1", account="", thread_id="1", outgoing=False, date=sent, message=parsed, decision=decision)
    return request_of(mail, [mail], [], ZoneInfo(case["zone"]))


def grade(case, request):
    if request is None:
        return "missed" if case["meeting"] else "right"
    if request.unclear:
        return "right" if case["ask"] else "asked"
    if case["ask"] or not case["meeting"]:
        return "wrong"
    times = _grade_times(case, request)
    implied = {(span.end - span.start) / timedelta(minutes=1) for span in _windows(case)} if request.starts else set()
    same_length = request.minutes == case["minutes"] or (case["minutes"] is None and request.minutes in implied)
    return "missed" if times == "right" and not same_length else times


def _windows(case):
    return [Span(start=datetime.fromisoformat(a), end=datetime.fromisoformat(b)) for a, b in case["windows"]]


def _grade_times(case, request):
    zone, sent = ZoneInfo(case["zone"]), datetime.fromisoformat(case["sent"])
    starts, windows = {datetime.fromisoformat(start) for start in case["starts"]}, _windows(case)
    if not starts and not windows:
        days = {window.start.astimezone(zone).date() for window in request.windows}
        return "right" if not days or len(days) >= 10 else "wrong"  # "Lunch sometime?" holds for any day.
    if not request.windows:
        return "wrong"
    if any(start not in starts and not any(w.start <= start < w.end for w in windows) for start in request.starts):
        return "wrong"

    length = timedelta(minutes=request.minutes or 60)
    meant = [Span(start=max(window.start, sent), end=window.end) for window in windows]
    nominal = [span for span, w in zip(meant, windows, strict=True) if (w.start.hour, w.end.hour) in NOMINAL]
    at_starts = [Span(start=start, end=start + length) for start in request.starts if start in starts]
    ranges = subtract(request.windows, at_starts)
    hours = OFFICE if not meant or working_time(meant, OFFICE, zone) else ANY_TIME
    proposed = free_slots([], ranges, minutes=request.minutes or 30, hours=hours, zone=zone)
    widened = [*meant, *(Span(start=span.start - SLACK, end=span.end + SLACK) for span in nominal)]
    if subtract(proposed, [*meant, *at_starts]) or subtract(working_time(ranges, hours, zone), widened):
        return "wrong"

    exact = working_time([span for span in meant if span not in nominal], hours, zone)
    covered = not subtract(exact, request.windows) and all(any(map(span.overlaps, request.windows)) for span in nominal)
    return "right" if covered and starts <= set(request.starts) and (meant or not ranges) else "missed"


def _shown(spans, zone):
    return ", ".join(
        f"{s.start.astimezone(zone):%a %d %b %H:%M}-{s.end.astimezone(zone):%d %H:%M}" for s in merge(spans)
    )


def _show(case, request, mark):
    zone = ZoneInfo(case["zone"])
    starts = [f"{datetime.fromisoformat(start).astimezone(zone):%a %d %b %H:%M}" for start in case["starts"]]
    sent = datetime.fromisoformat(case["sent"])
    print(f"{mark} {case['language']} {sent:%a %d %b} {case['subject']!r} {case['text']!r}")
    meant = "ask" if case["ask"] else f"{case['minutes']} {starts} {_shown(_windows(case), zone)}"
    got = request and (
        request.unclear or f"{request.minutes} {len(request.starts)} {_shown(request.windows[:5], zone)}"
    )
    print(f"    meant {meant if case['meeting'] else None}; read {got}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, nargs="?", default=SET)
    parser.add_argument("--show", action="store_true", help="print each case that is not right")
    parser.add_argument("--no-encoder", action="store_true", help="sort the mail by its signals alone")
    options = parser.parse_args()
    encoder = None if options.no_encoder else Encoder()
    if encoder:
        encoder.fetch(progress=True)
    counts = defaultdict(Counter)
    for case in map(json.loads, options.file.read_text().splitlines()):
        request = read(case, encoder)
        mark = grade(case, request)
        counts[case["language"]][mark] += 1
        if options.show and mark != "right":
            _show(case, request, mark)
    print(f"{'':8}{'cases':>6}", *(f"{name:>12}" for name in GRADES))
    for language, count in [*sorted(counts.items()), ("all", sum(counts.values(), Counter()))]:
        print(
            f"{language:8}{count.total():6}",
            *(f"{count[name]:5} {count[name] / count.total():6.1%}" for name in GRADES),
        )


if __name__ == "__main__":
    main()
