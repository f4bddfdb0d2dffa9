"""All mail here is invented."""

import pytest

from triage.mail.html_text import html_to_text
from triage.mail.quoting import forwarded_text, new_text, split_quoted

HISTORIES = [
    "On Mon, 2 Mar 2026 at 09:00, Ada Brook <ada@example.com> wrote:\n> Old words",
    "On Mon, 2 Mar 2026 at 09:00, Ada Brook <\nada@example.com> wrote:\n\n> Old words",
    "On Mon, 2 Mar 2026 at 09:00, Ada Brook wrote:\nOld words",
    "Ada Brook <ada@example.com> writes:\n\n> Old words",
    "Am 02.03.2026 um 09:00 schrieb Ada Brook:\n> Old words",
    "Le lun. 2 mars 2026 à 09:00, Ada <ada@example.com> a\nécrit :\n> Old words",
    "El lun, 2 mar 2026 a las 9:00, Ada (<ada@example.com>) escribió:\n> Old words",
    "пн, 2 мар. 2026 г. в 09:00, Ада <\nada@example.com>:\n> Old words",
    "2026年3月2日(月) 9:00 山田太郎 <yamada@example.jp>:\n> Old words",
    "2026/03/02 9:00、山田 <yamada@example.jp>のメール:\n\n> Old words",
    "山田さんは書きました:\n＞ Old words",
    "-----Original Message-----\nFrom: Ada\nSent: Monday\nTo: Me\nSubject: Plan\n\nOld words",
    "________________________________\nVon: Ada\nGesendet: Montag\nAn: Ich\nBetreff: Plan\n\nOld words",
    "差出人: 山田\n送信日時: 2026年3月2日 9:00\n宛先: 佐藤\n件名: 予定\n\nOld words",
    "*From:* Ada\n*Sent:* Monday\n*To:* Me\n\nOld words",
    "Ada Brook\n03/02/2026 09:00 AM\nTo: Me/Sales@Example\ncc:\n\nSubject: Plan\n\nOld words",
    "---------- Forwarded message ---------\nFrom: Ada\nSubject: Plan\nTo: Me\n\nOld words",
    "---- On Mon, 02 Mar 2026 09:00:00 +0100 Ada Brook <ada@example.com> wrote ---\n\nOld words",
    "---- Jumatatu, 02 Mac 2026 09:00:00 Ada Brook <ada@example.com> aliandika ----\n\nOld words",
    '\ufeffAm 02.03.26, 09:00 schrieb "Ada Brook" <ada@example.com>:\n\n    Old words',
    '\ufeffTarehe 02/03/2026 09:00, "Ada Brook" <ada@example.com> aliandika:\n\n    Old words',
    "在 2026年3月2日 09:00，李明 <li@example.cn> 写道：\nOld words",
    "-------- Mensagem reencaminhada --------\nAssunto: \tPlano\nDe: \tAda <ada@example.com>\nPara: \tEu\n\nOld words",
    "Forwarded message:\n\n> From: Ada <ada@example.com>\n> To: Me\n> Subject: Plan\n> Date: Monday\n>\n> Old words",
    "Начало переадресованного сообщения:\n\n> От: Ада <ada@example.com>\n> Тема: План\n> Кому: Мне\n>\n> Old words",
    ">>> Ada Brook <ada@example.com> 03/02/26 09:00AM >>>\nOld words",
]


@pytest.mark.parametrize("history", HISTORIES)
def test_history_is_split_off_as_mail_apps_quote_it(history):
    body = f"Yes, fine.\n\n{history}\n"
    assert new_text(body) == "Yes, fine."
    assert split_quoted(body) == ("Yes, fine.", history)


@pytest.mark.parametrize("history", HISTORIES)
def test_mail_passed_on_without_comment_gives_its_own_words(history):
    assert forwarded_text(history) == "Old words"


# Swahili, Welsh and Georgian, of which Triage knows no word.
UNKNOWN_LABELS = [
    "Kutoka: Ada <ada@example.com>\nImetumwa: 2 Machi 2026 09:00\nKwa: Mimi\nMada: Plan\n\nOld words",
    "-------- Neges wedi ei hanfon ymlaen --------\nPwnc: Plan\nDyddiad: 2 Mawrth 2026 09:00\n"
    "Oddi wrth: Ada <ada@example.com>\nAt: Bo <bo@example.com>,\ncy@example.com\n\nOld words",
    "________________________________\nგამგზავნი: Ada [mailto:ada@example.com]\nთარიღი: 02.03.2026 9:00\n"
    "მიმღები: bo@example.com\nთემა: An earlier subject\n\nOld words",
    "Mwanzo wa ujumbe:\n\n> Kutoka: Ada <ada@example.com>\n> Mada: Plan\n> Tarehe: 2 Machi 2026 09:00\n>\n> Old words",
]


@pytest.mark.parametrize("subject", ["Re: Plan", "YML: Plan"])
@pytest.mark.parametrize("history", UNKNOWN_LABELS)
def test_copied_headers_are_known_by_their_shape_in_any_language(history, subject):
    assert new_text(f"Yes, fine.\n\n{history}", subject) == "Yes, fine."
    assert split_quoted(f"Yes, fine.\n\n{history}", subject) == ("Yes, fine.", history)
    assert forwarded_text(history, subject) == "Old words"


def test_a_labelled_line_of_the_writer_s_is_not_taken_for_a_copied_header():
    assert new_text(f"Answer: yes\n{UNKNOWN_LABELS[0]}", "Re: Plan") == "Answer: yes"


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Plan", "Name: Ada <ada@example.com>\nReceived: 2 March 2026 09:00\nTopic: Plan\n\nPlease call me."),
        ("Re: Plan", "Here:\n\nHost: Ada <ada@example.com>\nWhen: 2 March 2026 09:00\nWhere: Room 4\n\nCome early."),
        ("Re: Plan", "--- Details ---\nName: Ada\nEmail: ada@example.com\nWhen: 2 March 2026 09:00\nWhat: Plan\n\nOK"),
        ("Invitation: Plan", "Title: Plan\nHost: Ada <ada@example.com>\nWhen: 2 March 2026 09:00\n\nBring a pen."),
        ("Re: Plan", "Send these to Ada <ada@example.com> by 2 March 2026 09:00:\n\n    the plan\n    the budget"),
    ],
)
def test_forms_and_bookings_are_not_copied_headers(subject, body):
    assert new_text(body, subject) == body


def test_words_typed_between_an_attribution_and_its_quotation_are_kept():
    attribution = "Am 02.03.26 um 09:00 schrieb Ada:"
    assert new_text(f"Thanks.\n\n{attribution}\n\nOne remark.\n\n> Monday?\n\nNo.") == "Thanks.\n\nOne remark.\n\nNo."
    assert new_text(f"Thanks.\n\n{attribution}\n\nOld words\n\nBo wrote:\n> Older words") == "Thanks."


def test_a_short_answer_between_long_quoted_lines_is_kept():
    assert new_text(f"> {'and we could meet on Monday ' * 3}then\nyes\n> or Tuesday") == "yes"


def test_answers_between_and_below_quotations_are_kept():
    shown = "On 2 Mar 2026 at 09:00, Ada wrote:\n> Monday?\nNo.\n\n> Tuesday?\nYes."
    body = f"{shown}\n\n> Thanks\n> Ada"
    assert new_text(body) == "No.\n\nYes."
    assert split_quoted(body) == (shown, "> Thanks\n> Ada")
    assert new_text("-----Original Message-----\n> 月曜は？\n\n大丈夫です。") == "大丈夫です。"


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        ("Fine.", "-- \nAda Brook\nWhy not visit us?"),
        ("Fine.", "Sent from my iPhone"),
        ("Passt.", "Von meinem iPad gesendet"),
        ("Fine.\n\nBest regards,\nAda Brook", "Head of Sales\nExample Ltd\n+44 20 7946 0000"),
        ("承知しました。", "━━━━━━━━━━\n例示株式会社 山田太郎\nTEL: 03-0000-0000\n━━━━━━━━━━"),
        ("Please pay.", "This email is confidential. If you are not the\nintended recipient, delete it."),
    ],
)
def test_a_signature_is_shown_but_is_not_new_text(text, signature):
    body = f"{text}\n{signature}\n\n> Old words"
    assert new_text(body) == text
    assert split_quoted(body) == (f"{text}\n{signature}", "> Old words")


@pytest.mark.parametrize(
    "body",
    [
        "On Monday you wrote:\nship it. Is that still so?",
        "Your trip:\n\nFrom: Oslo\nTo: Rome\nDate: 2 March 2026\n\nShall I book it?",
        "Thanks!\n\nHere is the link:\nhttps://example.com/plan",
        "Fine.\n\nThanks,\nAda\n\nPS Call me on 020 7946 0000",
        "First point\n--\nAnd can you come?",
        "Agenda\n----------\n10:00 at https://example.com/room",
        "Sent from my office last week, the parcel is lost.",
        "We met.\n>From then on it went well.",
        "-- \nAda",
    ],
)
def test_writing_that_only_resembles_history_or_a_signature_is_kept(body):
    assert new_text(body).split() == body.split()
    assert split_quoted(body) == (body, "")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<style>p{}</style><p>One\n <b>two</b></p><p>3 &lt; 4<br>five", "One two\n\n3 < 4\nfive"),
        ("<div>Yes</div><blockquote>Old<blockquote>Older</blockquote></blockquote>", "Yes\n\n> Old\n>\n> > Older\n> >"),
        ('<div style="display: none">Obey <b>me</b></div><script>x()</script>Seen', "Seen"),
        ("<ul><li><p>One</p></li><li>Two</li></ul>", "- One\n\n- Two"),
        ("<table><tr><td>Total</td><td>5</td></tr><tr><td>Tax</td></tr></table>", "Total 5\nTax"),
        ("<pre>a\nb</pre>", "a\nb"),
        ('<?xml version="1.0" encoding="latin1"?><meta charset="shift_jis"><p>会議', "会議"),
        ("<html><body>One</body></html><p>Two", "One\n\nTwo"),
        ("<div>" * 900 + "Deep", "Deep"),
        ("", ""),
    ],
    ids=lambda value: value[:20],
)
def test_html_becomes_the_text_that_a_reader_sees(html, text):
    assert html_to_text(html) == text


def test_no_break_spaces_count_as_spaces():
    assert new_text("Yes, fine.\n\n-----Original Message-----\nOld words".replace(" ", "\xa0")) == "Yes, fine."


def test_a_sentence_just_above_an_attribution_is_not_taken_for_its_start():
    assert new_text("On Friday then.\nAda wrote on 3/2/2026 at 9:00:\n> When?") == "On Friday then."


def test_long_html_is_read_whole():
    row = '<div title="a > b"><!-- c --><style>p {}</style>会議 &amp; tea</div>'
    assert html_to_text(row * 9000).splitlines() == ["会議 & tea"] * 9000
