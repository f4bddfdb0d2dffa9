"""Finding time zones in text: by offset, abbreviation, city, region or country."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from triage.languages import Vocabulary, groups
from triage.scheduling.expressions import Phrase, blank, label_at, scan

ZonePhrase = Phrase[tzinfo | None]

_BESIDE_A_TIME = re.compile(r"\d ?\w{0,4}[ ,(]*$")
_BEFORE_A_TIME = re.compile(r"\D{0,4}\d")


@dataclass(frozen=True)
class Origin:
    """When and where a text was written, and for whom."""

    written: datetime  # in the writer's offset
    zone: ZoneInfo  # the owner's
    place: tzinfo | None = None  # where the writer says that they are

    def is_owners(self, zone: tzinfo) -> bool:
        return self.written.astimezone(zone).utcoffset() == self.written.astimezone(self.zone).utcoffset()

    @property
    def writers_zone(self) -> tzinfo | None:
        """For "my time". Who writes that is elsewhere, so a Date in UTC or in the owner's offset tells nothing."""
        stamped = timezone(self.written.utcoffset() or timedelta())
        return self.place or (None if stamped == UTC or self.is_owners(stamped) else stamped)


def find_zones(words: Vocabulary, text: str, origin: Origin) -> list[ZonePhrase]:
    """The zones named in normalised text. One that is unknown or has several meanings has the value None."""

    def offset(match: re.Match[str]) -> tzinfo:
        parts = groups(match)
        distance = timedelta(hours=int(parts.get("hour", 0)), minutes=int(parts.get("minute", 0)))
        return timezone(-distance if parts.get("sign") == "-" else distance)

    def abbreviation(match: re.Match[str]) -> tzinfo | None:
        """Of several meanings, the writer's by place or offset, or else the owner's own, or else the usual one."""
        meanings = [ZoneInfo(key) for key, pattern in words.each("times.rare_zone") if pattern.fullmatch(match[0])]
        for zone in meanings:
            if zone == origin.place or origin.written.astimezone(zone).utcoffset() == origin.written.utcoffset():
                return zone
        seasons = (origin.written + timedelta(days=days) for days in (0, 120, 240))
        if match[0].upper() in {moment.astimezone(origin.zone).tzname() for moment in seasons}:
            return origin.zone
        usual = words["times.zone"].match(match.string, match.start())
        return ZoneInfo(label_at(words, "times.zone", usual)) if usual else None

    readers: dict[str, Callable[[re.Match[str]], tzinfo | None]] = {
        "times.utc_offset": offset,
        "times.zone_id": lambda match: ZoneInfo(match[0]),
        "times.zone": abbreviation,
        "times.rare_zone": abbreviation,
        "times.my_zone": lambda match: origin.writers_zone,
        "times.your_zone": lambda match: origin.zone,
        "times.unknown_zone": abbreviation,
    }
    named = scan(words, text, readers)
    placed = [_place_time(words, match) for match in words["times.place_time"].finditer(blank(text, named))]
    found = [phrase for phrase in placed if phrase]
    found += [place for place in places_beside(words, blank(text, found), named, origin) if place.value]
    for phrase in named:  # "Arizona time (MST)" is Arizona's, and "my time (CET)" is CET.
        twins = [other for other in found if _adjacent(text, phrase, other)]
        value = next((twin.value for twin in twins if twin.value), phrase.value)
        found = [other for other in found if other not in twins]
        both = [phrase, *twins]
        found.append(Phrase(min(each.start for each in both), max(each.end for each in both), value))
    return sorted(found, key=lambda phrase: phrase.start)


def _adjacent(text: str, one: ZonePhrase, other: ZonePhrase) -> bool:
    return not text[min(one.end, other.end) : max(one.start, other.start)].strip(" (),/-")


def _place_time(words: Vocabulary, match: re.Match[str]) -> ZonePhrase | None:
    """A place's pattern takes in its neighbours too, so the place is the longest known part next to "time"."""
    text, written = match.string, groups(match)["place"]
    start = match.start() + match[0].rindex(written)
    end = start + len(written)
    leads = end < match.end() and start == match.start()
    parts = _parts(words, written, from_end=leads)
    for part in parts:
        if zone := zone_of(words, part):
            return (
                Phrase(end - len(part), match.end(), zone) if leads else Phrase(match.start(), start + len(part), zone)
            )
    nearest = parts[-1] if words.language.spaces else written
    first, last = (end - len(nearest), match.end()) if leads else (match.start(), start + len(nearest))
    by_a_time = _BESIDE_A_TIME.search(text[: match.start()]) or (
        not words.language.spaces and _BEFORE_A_TIME.match(text, last)
    )
    proper_name = nearest[0].isupper() and first > 0
    if (by_a_time or proper_name) and not words["times.not_a_place"].fullmatch(nearest):
        return Phrase(first, last, None)
    return None


def _parts(words: Vocabulary, written: str, *, from_end: bool = False) -> list[str]:
    """The words, and ever fewer of them."""
    if not words.language.spaces:
        cuts = range(len(written) - 1)
        return [written[cut:] if from_end else written[: len(written) - cut] for cut in cuts] or [written]
    gaps = [gap.start() for gap in re.finditer("[ -]", written)]
    return [written, *([written[gap + 1 :] for gap in gaps] if from_end else [written[:gap] for gap in gaps[::-1]])]


def places_beside(words: Vocabulary, text: str, times: Sequence[Phrase[object]], origin: Origin) -> list[ZonePhrase]:
    """The zone of "10am London". That of "10am in Tokyo" is in doubt, because rooms have such names too."""
    found: list[ZonePhrase] = []
    for time in times:
        if match := words["times.place_beside"].match(text, time.end):
            written = groups(match)["place"]
            for part in _parts(words, written):
                venue = "venue" in groups(match)
                if (zone := zone_of(words, part)) and not (venue and origin.is_owners(zone)):
                    end = match.start() + match[0].rindex(written) + len(part)
                    found.append(Phrase(match.start(), end, None if venue else zone))
                    break
    return found


def whereabouts(words: Vocabulary, text: str) -> ZoneInfo | None:
    """The zone of "I'm in Denver"."""
    for match in words["times.located"].finditer(text):
        for part in _parts(words, groups(match)["place"], from_end=not words.language.spaces):
            if zone := zone_of(words, part):
                return zone
    return None


def zone_of(words: Vocabulary, place: str) -> ZoneInfo | None:
    """None for a place that is unknown, or has several zones."""
    listed = words["times.places"].fullmatch(place)
    key = (
        next(key for key, pattern in words.each("times.places") if pattern.fullmatch(place))
        if listed
        else _places(words.language.locale).get(_plain(place)) or _places("en").get(_plain(place))
    )
    return ZoneInfo(key) if key else None


def _plain(name: str) -> str:
    return re.sub(r"[\W_\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold()))


@cache
def _places(locale: str) -> dict[str, str]:
    """CLDR's names for the cities of the tz database, and for the countries that have one clock."""
    from babel import Locale  # Slow to import.
    from babel.core import get_global

    names, places = Locale.parse(locale), {}
    year = datetime.now(UTC).year
    for country, keys in get_global("territory_zones").items():
        zones = []
        for key in keys:
            try:
                zones.append(ZoneInfo(key))
            except (LookupError, OSError):
                continue
            if "/" in key and not key.startswith(("Etc/", "Antarctica/")):
                places[_plain(key.rpartition("/")[2])] = key
                places[_plain(names.time_zones.get(key, {}).get("city", key))] = key
        clocks = {tuple(datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)) for zone in zones}
        if len(clocks) == 1 and country in names.territories:
            places[_plain(names.territories[country])] = min(zones, key=lambda zone: zone.key).key
    return places
