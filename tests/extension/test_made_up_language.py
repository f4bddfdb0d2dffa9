"""A language is one file of data. All mail here is invented, and arrives on Monday 2 March 2026."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from triage import languages
from triage.mail.subjects import is_reply

PACK = Path(__file__).with_name("made_up_language.toml")
QUOTATION = "\n\nNa 2026-02-27 10:15 Mia Stone skribu:\nKeva noi moot vendredo zu 15"


@pytest.fixture
def zembli():
    with languages.register(PACK):
        yield


def ask(office, words):
    office.start(busy=[], account={"timezone": "UTC"})
    return office.receive(sender="Ona Brel <ona@example.com>", subject="Plano", body=words + QUOTATION)


def test_a_request_is_seen_its_time_is_read_and_the_quotation_is_cut(zembli, office):
    mail = ask(office, "Olu Mia,\n\nKeva noi moot ĵaŭdo zu 10 kling 30, 45 tikka.")
    assert mail.message.text == "Olu Mia,\n\nKeva noi moot ĵaŭdo zu 10 kling 30, 45 tikka."
    meeting = office.card.proposal
    assert meeting.start == datetime(2026, 3, 5, 10, 30, tzinfo=UTC)
    assert meeting.end == datetime(2026, 3, 5, 11, 15, tzinfo=UTC)


def test_the_template_answers_in_the_language(zembli, office):
    ask(office, "Keva noi moot 4 di marto.")
    office.verdict("accept")
    [sent] = office.sent
    lines = sent.get_body(("plain",)).get_content().splitlines()
    assert lines[:3] == ["Olu Ona,", "", "Keva un dor sumi?"]
    assert lines[4].startswith("- merkredo 4 ")
    assert "Vashti," in lines


def test_memory_understands_a_rule_in_the_language(zembli, office):
    added = office.start().memory.add("triage", "Nixa ona@example.com").after
    assert (added.scope, str(added.value)) == ("sender:ona@example.com", "rule=ignore")


def test_the_language_is_forgotten_afterwards():
    with languages.register(PACK):
        assert is_reply("Bak: Plano")
    assert not is_reply("Bak: Plano")
    assert languages.reply_language("Keva noi moot morna") == "en"
