"""All mail here is invented."""

import random
from datetime import timedelta

import pytest

from memory import SentMail, fill
from memory.salutations import split_mail
from tests.support.clock import MONDAY
from triage import languages


def sent(number, text, *recipients, name="Ann Park"):
    to = recipients or ("ann@example.org",)
    return SentMail(f"s{number}", MONDAY + timedelta(hours=number), to, (name,), "Sam Lee", text, True)


@pytest.mark.parametrize(
    ("text", "name", "greeting", "sign_off"),
    [
        ("Hi Ann,\n\nYes.\n\nBest,\nSam", "Ann Park", "Hi {name},", "Best,\n{me}"),
        ("Ann:\nYes.\nSam", "Park, Ann", "{name}:", "{me}"),
        ("Hello,\nYes.\n\nKind regards,\nSam Lee\nExample Ltd", "", "Hello,", "Kind regards,\nSam Lee\nExample Ltd"),
        ("Yes.\n\nOnward\nSam\n-- \nExample Ltd", "", "", "Onward\n{me}"),
        ("Yes.\n\nStay well,\nS", "", "", "Stay well,\nS"),
        ("Hi Ann,\nThat suits me. Cheers, Sam", "Ann", "Hi {name},", "Cheers, {me}"),
        ("Hi Ann,\nThanks!\nI will look at it today.", "Ann", "Hi {name},", ""),
        ("Morning suits me\nSent from my phone\n", "", "", ""),
        ("田中様\n\nお世話になっております。\n承知しました。\n\nよろしくお願いします。\nSam", "田中 花子",
         "{name}様\nお世話になっております。", "よろしくお願いします。\n{me}"),
    ],
)  # fmt: skip
def test_a_mail_is_split_into_greeting_body_and_sign_off(text, name, greeting, sign_off):
    parts = split_mail(languages, text, name, "Sam Lee")
    assert (parts.greeting, parts.sign_off) == (greeting, sign_off)


@pytest.mark.parametrize(("template", "filled"), [("Hi {name},", "Hi,"), ("{name}様", ""), ("Dear {name},", "")])
def test_a_greeting_reads_well_without_a_name(template, filled):
    assert fill(template, name="", me="Sam", languages=languages) == filled


def test_the_voice_is_per_correspondent_then_overall_and_yields_to_preferences(memory, recall):
    formal = [sent(n, "Dear Cy,\nNoted.\nRegards,\nSam", f"cy{n}@example.com", name="Cy") for n in range(2)]
    memory.observe_sent([*formal, *(sent(n, "Hey Annie!\nSure.\nSam") for n in range(5, 6))])
    ann = recall(sender="ann@example.org")
    assert (ann.greeting, ann.sign_off) == ("Hey Annie!", "{me}")
    assert (recall().greeting, recall().sign_off) == ("Dear {name},", "Regards,\n{me}")
    assert recall(language="ja").greeting == "{name}様"
    memory.add("reply", "Sign off with Cheers")
    assert recall(sender="ann@example.org").sign_off == "Cheers,\n{me}"


def test_another_name_is_taken_as_a_nickname_only_when_it_is_a_habit(memory, recall):
    memory.observe_sent([sent(0, "See below.\nThe figures are late.\nRegards,\nDave")])
    assert recall(sender="ann@example.org").sign_off == "Best,\n{me}"
    memory.observe_sent([sent(n, "Sure.\nCheers,\nSammy") for n in range(1, 4)])
    assert recall(sender="ann@example.org").sign_off == "Cheers,\nSammy"


def test_neither_order_nor_repeats_change_the_voice(opener):
    mails = [sent(n, f"Hi Ann,\n{'word ' * n}.\n{('Best', 'Cheers', 'Thanks')[n % 3]},\nSam") for n in range(1, 240)]
    once, shuffled = opener().account("a"), opener().account("b")
    once.observe_sent(mails)
    mixed = random.Random(1).sample(mails * 2, len(mails) * 2)
    for start in range(0, len(mixed), 50):
        shuffled.observe_sent(mixed[start : start + 50])
    assert once.voice() == shuffled.voice()
    assert once.voice("ann@example.org") == shuffled.voice("ann@example.org")
    assert once.voice()["en"]["mails"] == 200


@pytest.mark.parametrize(
    ("recipients", "withheld", "shown"),
    [
        (("ann@example.org",), (), True),
        (("Cy@example.com", "ann@example.org"), (), True),
        (("ann@example.org", "bob@example.net"), (), False),
        (("bob@example.net",), (), False),
        ((), (), False),
        (("ann@example.org",), ("cy@example.com",), False),
    ],
)
def test_a_past_reply_is_shown_only_if_every_recipient_received_it(memory, recall, recipients, withheld, shown):
    memory.observe_sent([sent(1, "The offer is 90k.", "ann@example.org", "cy@example.com")])
    recalled = recall("reply", sender="ann@example.org", recipients=recipients, withholds=withheld.__contains__)
    assert ("90k" in recalled.text) == shown


def test_expiry_erases_old_text_and_keeps_the_voice(memory, recall, event):
    memory.observe_sent([sent(1, "Old words.\nCheers,\nSam"), sent(100, "New words.\nCheers,\nSam")])
    memory.learn(event("ignored_draft", subject="Old subject"))
    assert memory.expire_examples(MONDAY + timedelta(days=1)) == 2
    recalled = recall("reply", "triage", recipients=("ann@example.org",))
    assert "Old" not in recalled.text
    assert "New words" in recalled.text
    assert memory.voice()["en"]["mails"] == 2
