import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.mails import OWNER, raw_mail
from tests.support.sorting import BULK, ME
from triage.classify.cues import asks_for_something
from triage.classify.reading import read
from triage.classify.score import WORDS, features
from triage.classify.signals import is_automated, never_answer
from triage.db.history import Past
from triage.domain import Address, Message, Owner, system_clock
from triage.mail.parse import parse


@pytest.mark.parametrize(
    "fields",
    [
        {"sender": OWNER},
        {"sender": "me+notes@example.org"},
        {"sender": None},
        {"sender": "noreply@example.com"},
        {"sender": "orders-do_not_reply@example.com"},
        {"sender": "postmaster@example.com"},
        {"subject": "Undeliverable: The budget"},
        {"subject": "Out of Office: The budget"},
        {"subject": "自動応答: 予算"},
        {"headers": {"Auto-Submitted": "Auto-Replied; owner-email=a@example.com"}},
        {"headers": {"Auto-Submitted": "auto-generated"}},
        {"headers": {"X-Autoreply": "yes"}},
        {"headers": {"Return-Path": "<>"}},
    ],
    ids=str,
)
def test_mail_that_could_start_a_loop_is_never_answered(fields):
    assert never_answer(parse(raw_mail(**fields)), ME)


@pytest.mark.parametrize(
    "fields",
    [
        {"sender": "jome@example.org"},
        {"sender": "bruno.replyer@example.com"},
        {"sender": "abbot@example.com"},
        {"subject": "Out of office next week"},
        {"subject": "Read: a good essay", "body": "Have you seen this?"},
        {"subject": "Fwd: Sale", "body": "Shall we?\n\nTo unsubscribe, click here."},
        {"body": "I want to unsubscribe from the gym. Can you help?"},
        {"headers": {"Auto-Submitted": "no"}},
        {"headers": {"List-Post": "<mailto:dev@example.com>", **BULK}},
    ],
    ids=str,
)
def test_a_person_is_not_taken_for_a_robot(fields):
    message = parse(raw_mail(**fields))
    assert not is_automated(message)
    assert never_answer(message, ME) is None


def test_bulk_mail_is_automated_but_may_be_answered_by_a_rule():
    message = parse(raw_mail(headers=BULK))
    assert is_automated(message)
    assert never_answer(message, ME) is None


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Is Tuesday fine?", True),
        ("Ada, are you in today", True),
        ("Please send the draft.", True),
        ("I’d appreciate a second opinion.", True),
        ("Let's meet next week.", True),
        ("ご都合をお知らせください。", True),
        ("これで問題ないでしょうか。", True),
        ("Filler. " * 5000 + "Do you agree?", True),
        ("", False),
        ("Thanks, that works.", False),
        ("Please find the report attached. Please note the date.", False),
        ("If you have any questions, please let me know.", False),
        ("See https://example.com/a?b=c", False),
        ("承知しました。よろしくお願いいたします。", False),
        ("明日は休みですから、月曜に送ります。", False),
        ("ご確認ください。返信は不要です。", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_requests_are_told_from_courtesies(text, asks):
    assert asks_for_something(text) is asks


@given(st.text(), st.text(), st.text(), st.text())
def test_any_text_gives_known_features_between_0_and_1(sender, subject, text, name):
    message = Message(sender=Address(email=sender), to=(Address(email=OWNER),), subject=subject, text=text, body=text)
    values = features(read(message, Owner(address=OWNER, name=name)), Past(), system_clock())
    assert values.keys() <= WORDS.keys()
    assert all(0 < value <= 1 for value in values.values())
