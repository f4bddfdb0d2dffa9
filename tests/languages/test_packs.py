"""All text here is invented, and was written on Monday 2 March 2026 at 09:00 in Berlin."""

import subprocess
import sys

import pytest

from tests.contract.calendar import ZONE, at
from triage import languages
from triage.domain import TriageError
from triage.scheduling.requests import read_request, read_times
from triage.scheduling.when import parse_when

# Packs for dates only, under codes that no real pack has.
DATES_ONLY = {
    "de": r"""
cues.common_words = 'am|um|uhr|halb|{weekday_name}'
days = { weekday_alone = '{weekday}', day_first = '.', relative.1 = '\bmorgen\b' }
times = { clock = '\b{hour} uhr\b | \bhalb {hour_words}\b', fraction.-30 = 'halb', hour_words.11 = 'elf' }""",
    "fr": r"""
cues.common_words = 'à|le|{weekday_name}'
days = { weekday_alone = '{weekday}', date = '\b{day} {month}' }
times = { clock = '\b{hour} ?h{minute}?\b', at = '\bà ' }""",
    "es": r"""
cues.common_words = 'el|de|las|{weekday_name}'
days.date = '\b{day} de {month}'
times = { clock = '\ba las {hour}( y media)?', fraction.30 = 'y media' }""",
}


@pytest.fixture
def pack(tmp_path):
    def write(text, locale="en"):
        path = tmp_path / "xx.toml"
        path.write_text(f'name = "Invented"\nlocale = "{locale}"\n{text}', encoding="utf-8")
        return languages.register(path)

    return write


@pytest.mark.parametrize("code", languages.packs())
def test_every_shipped_pack_is_sound(code):
    with languages.register(languages.FOLDER / f"{code}.toml"):
        assert languages.packs()[code].patterns


@pytest.mark.parametrize(
    ("locale", "text", "start"),
    [
        ("de", "Am Donnerstag um 10 Uhr", at(5, 10)),
        ("de", "Am 4.3.2026 um halb elf", at(4, 10, 30)),
        ("fr", "jeudi à 14h30", at(5, 14, 30)),
        ("fr", "le 12 mars à 11", at(12, 11)),
        ("es", "el 3 de marzo a las 4 y media", at(3, 16, 30)),
    ],
)
def test_a_few_patterns_read_another_languages_dates(pack, locale, text, start):
    with pack(DATES_ONLY[locale], locale):
        assert read_times(text, at(2, 9), ZONE, every=True).starts == (start,)


def test_a_pack_for_dates_only_leaves_english_mail_and_replies_alone(pack):
    with pack("cues.common_words = 'på|klockan|imorgon'\ndays.relative.1 = 'imorgon'", "sv"):
        assert read_request("", "I am in town. Can we meet on Friday at 10 am?", at(2, 9), ZONE).starts == (at(6, 10),)
        assert languages.reply_language("På torsdag klockan 10") == "en"
        assert parse_when("imorgon", at(2, 9), ZONE) == at(3, 9)


@pytest.mark.parametrize(("text", "code"), [("Hello", "en"), ("こんにちは", "ja"), ("你好", "en"), ("", "en")])
def test_a_reply_is_in_the_mails_language_or_else_in_english(text, code):
    assert languages.reply_language(text) == code


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("cues = [", "cannot be read"),
        ("spaces = 'perhaps'", "spaces: Input should be a valid boolean"),
        ("cues.request = 3", "cues.request: Input should be"),
        ("cues.reqest = 'x'", "cues.reqest is no key"),
        ("cues.request = '(x'", "cues.request is no regular expression"),
        ("days.date = '{day} {moon}'", "days.date uses {moon}"),
        ("define.a = '{a}'\ncues.request = '{a}'", "circular"),
        ("days.date = '{month}'", "days.date needs a group named day"),
        ("days.relative = 'x'", "days.relative must be a table"),
        ("days.which.soon = 'x'", "days.which must be a table with labels like this"),
        ("template.greeting = 'Hi {nom}'", "template.greeting: .*only name and me"),
        ("template.greeting = 'Hi'", "template.sign_off: Field required"),
    ],
)
def test_a_fault_names_the_pack_and_the_key(pack, text, error):
    with pytest.raises(TriageError, match=f"language pack .*xx.*{error}"), pack(text):
        pass
    assert "xx" not in languages.packs()


def test_an_unknown_locale_is_refused(pack):
    with pytest.raises(TriageError, match="no locale 'qq'"), pack("", "qq"):
        pass


def test_importing_the_commands_loads_neither_babel_nor_a_pack():
    code = """
import sys, triage.cli.inbox, triage.cli.memory, triage.scheduling.wording, triage.classify.signals
print("babel" in sys.modules, triage.languages.packs.cache_info().misses)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False 0\n"
