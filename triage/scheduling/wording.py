"""Times in words. Every time carries its zone, and the machine's locale has no say."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from triage import languages
from triage.domain import Span

# For Triage's own pages, which are in English.
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def describe(span: Span, zone: ZoneInfo, language: str = "en", their_zone: tzinfo | None = None) -> str:
    """Such as "Tue 3 Mar, 10:00–10:30 CET (04:00 EST)"."""
    start, end = span.start.astimezone(zone), span.end.astimezone(zone)
    first = f"{_day(start, language)}{_clock(start, language)}"
    if start.utcoffset() != end.utcoffset():
        first += _zone(start, language)
    last = f"{_day(end, language) if end.date() != start.date() else ''}{_clock(end, language)}{_zone(end, language)}"
    text = first + languages.template(language).dash + last

    theirs = span.start.astimezone(their_zone or zone)
    if theirs.utcoffset() == start.utcoffset():
        return text
    day = _day(theirs, language) if theirs.date() != start.date() else ""
    return f"{text} ({day}{_clock(theirs, language)}{_zone(theirs, language)})"


def _day(moment: datetime, language: str) -> str:
    return languages.write_date(moment.date(), languages.template(language).day_format, language)


def _clock(moment: datetime, language: str) -> str:
    return f"{moment:%H}{languages.template(language).time_separator}{moment:%M}"


def _zone(moment: datetime, language: str) -> str:
    """All that follows the digits of a time."""
    name, offset, template = moment.tzname() or "", f"{moment:%z}", languages.template(language)
    name = template.zone_names.get(name, name) if name.isalpha() else f"UTC{offset[:3]}:{offset[3:5]}"
    return f"{template.time_suffix} {name}"
