"""All mail here is invented."""

import random

import pytest

from triage.mail.quoting import forwarded_text, new_text

BANNERS = [
    "CAUTION: This message was sent from outside Example Ltd. Please report anything odd or suspicious to IT.",
    "WARNING: This email originated from outside of the company. Do not click links or\n"
    "open attachments unless you know the sender.",
    "[EXTERNAL EMAIL]\nDo not open attachments or links that you did not expect.\n________________",
    "*** External sender ***",
    "This email came from outside Example Ltd.",
    "This message is from an external sender. Use caution.",
    "ACHTUNG: Diese E-Mail stammt von außerhalb. Bitte melden Sie verdächtige Nachrichten.",
    "Attention : ce courriel provient de l'extérieur. N'ouvrez ni les liens ni les pièces jointes.",
    "PRECAUCIÓN: Este correo proviene de fuera de la organización.",
    "【注意】このメールは社外から送信されています。リンクや添付ファイルに注意してください。",
    "You don't often get email from ada@example.com. Learn why this is important<https://example.com/why>",
    "EXTERNAL: Do not click links or open attachments unless you trust the sender.",
]
FOOTERS = [
    "Please consider the environment before printing this email.",
    "This message is confidential. If you received this message in error, please tell us and delete it.",
    "Diese E-Mail ist vertraulich. Wenn Sie nicht der richtige Adressat sind, informieren Sie uns bitte.",
    "Ce message est confidentiel. Si vous l'avez reçu par erreur, merci de nous prévenir.",
    "This email has been checked for viruses by Example antivirus software.",
    "________________\nDISCLAIMER\nThis email may be privileged.\nIf you are not the intended recipient, delete it.",
    "This email is confidential. It is not for you unless you are the intended recipient.\n\nwww.example.com",
    BANNERS[0],
]
OWN_WORDS = [
    "Hi Bo,\n\nThe glaze went out this morning.\n\nAda",
    "This email is from an external auditor who needs the files by Friday.",
    "Note: this message came from outside our team, so please answer it by Friday.",
    "This message was sent from outside the office so please excuse the typos.",
    "Warning: the kiln is still hot. Do not open it.",
    "External review is due on Friday. Please report anything suspicious in the accounts.",
    "The link does not work, so see the attachment.",
    "Please forward the suspicious invoice to me.",
    "Did this email come from outside the company?",
    "Hi Bo,\n\nThis email is confidential: we close the shop in May. Please prepare the papers.",
    "Hi Bo,\n\nThe information you asked for is attached. Please pay by Friday.",
    "Hi Bo,\n\nPlease consider the environment variables too. They broke the build.",
]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("banner", BANNERS)
def test_a_gateway_s_banner_is_not_the_sender_s_words(banner, gap):
    assert new_text(f"{banner}{gap}{OWN_WORDS[0]}") == OWN_WORDS[0]


@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_is_not_the_sender_s_words(footer):
    assert new_text(f"{OWN_WORDS[0]}\n\n{footer}\n\n> Old words") == OWN_WORDS[0]


@pytest.mark.parametrize("text", OWN_WORDS)
def test_words_that_only_resemble_a_banner_or_a_footer_are_kept(text):
    assert new_text(text) == text


def test_the_sender_s_words_survive_between_any_banner_and_any_footers():
    chance = random.Random(1)
    for _ in range(300):
        text = chance.choice(OWN_WORDS)
        body = "\n\n".join([chance.choice(BANNERS), text, *chance.sample(FOOTERS, 2)])
        assert text in new_text(body), body


def test_the_second_half_of_a_legal_notice_asks_nothing():
    body = "Fine.\n\nThis email is confidential.\n\nIf you are not the intended recipient, please tell us."
    assert new_text(body) == "Fine.\n\nThis email is confidential."


def test_a_notice_right_under_the_text_takes_none_of_it():
    assert (
        new_text(f"Hi Bo,\nThis email confirms your order.\n{FOOTERS[1]}") == "Hi Bo,\nThis email confirms your order."
    )


def test_a_tag_before_the_first_words_is_left_out():
    assert new_text("[EXTERNAL] Lunch at noon?") == "Lunch at noon?"


def test_a_banner_is_no_comment_on_a_forward():
    body = f"{BANNERS[0]}\n\n----- Forwarded message -----\nFrom: Ada\nSubject: Plan\nTo: Me\n\nOld words"
    assert (new_text(body), forwarded_text(body)) == ("", "Old words")
