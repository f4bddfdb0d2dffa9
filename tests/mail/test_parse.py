"""All mail here is invented."""

import base64
from datetime import timedelta

import pytest

from tests.support.mails import raw_mail
from triage.domain import Address, Attachment
from triage.mail import limits
from triage.mail.parse import parse

HEAD = b"From: ada@example.com\nSubject: Hello\n"


def multipart(*parts, kind=b"mixed", boundary=b"b"):
    body = b"".join(b"--%b\n%b\n" % (boundary, part) for part in parts)
    return b"Content-Type: multipart/%b; boundary=%b\n\n%b--%b--\n" % (kind, boundary, body, boundary)


def nested(depth):
    part = b"\nDeep down"
    for level in range(depth):
        part = multipart(part, boundary=b"level%d" % level)
    return part


CHARSETS = [
    ("ks_c_5601-1987", "똠방각하".encode("cp949"), "똠방각하"),
    ("Shift_JIS", "①髙橋㈱".encode("cp932"), "①髙橋㈱"),
    ("cp932", "①髙橋".encode("cp932"), "①髙橋"),
    ("ISO-2022-JP", b"\x1b$B-!|b\x1b(I12\x1b(B", "①髙ｱｲ"),
    ("euc-jp", b"\xad\xa1\xa4\xa2", "①あ"),
    ("gb2312", "朱镕基".encode("gbk"), "朱镕基"),
    ("iso-8859-1", "“5 €”".encode("cp1252"), "“5 €”"),
    ("koi8-r", "Привет".encode("koi8-r"), "Привет"),
    ("utf-7", b"caf+AOk-", "café"),
    ("us-ascii", "Grüße".encode(), "Grüße"),
    ("x-unknown", "café".encode("latin-1"), "café"),
]


@pytest.mark.parametrize(("label", "data", "text"), CHARSETS)
def test_bodies_and_headers_are_decoded_as_mail_apps_do(label, data, text):
    word = b"=?%b?B?%b?=" % (label.encode(), base64.b64encode(data))
    raw = b"From: %b <a@example.com>\nSubject: %b\nContent-Type: text/plain; charset=%b\n\n%b"
    message = parse(raw % (word, word, label.encode(), data))
    assert (message.sender.name, message.subject, message.text) == (text, text, text)


@pytest.mark.parametrize(("text", "codec"), [("会議です", "utf-8"), ("会議です", "iso-2022-jp"), ("café", "cp1252")])
def test_mail_with_no_charset_label_is_read(text, codec):
    message = parse(b"Subject: %b\n\n%b" % (text.encode(codec), text.encode(codec)))
    assert (message.subject, message.text) == (text, text)


def test_raw_headers_take_the_charset_of_the_body():
    text = "会議の件".encode("cp932")
    message = parse(b"Subject: " + text + b"\n" + multipart(b"Content-Type: text/plain; charset=shift_jis\n\n" + text))
    assert message.subject == "会議の件"


def test_html_may_name_its_own_charset():
    html = '<meta charset="windows-1251"><p>Привет</p>'.encode("cp1251")
    assert parse(HEAD + b"Content-Type: text/html\n\n" + html).text == "Привет"


def test_unlabelled_utf8_survives_being_cut_within_a_character():
    assert set(parse(HEAD + b"\n" + "会".encode() * 700_000).body) == {"会"}


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?utf-8?q?caf=C3?=\n =?utf-8?q?=A9?=", "café"),
        (b"=?iso-2022-jp?b?GyRCMnEbKEI=?= =?iso-2022-jp?b?GyRCNUQbKEI=?=", "会議"),
        (b"Re:=?utf-8?q?caf=C3=A9?= now", "Re:café now"),
        (b"=?utf-8?q?a=0D=0ABcc:_x=00?=", "a Bcc: x"),
        (b"=?utf-8?b?A?=", "=?utf-8?b?A?="),
    ],
)
def test_encoded_words_give_one_line(header, subject):
    assert parse(b"Subject: " + header + b"\n\nx").subject == subject


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('"Brook, Ada" <Ada@Example.com>, b@example.com', ["Brook, Ada <ada@example.com>", "b@example.com"]),
        ("Brook, Ada <ada@example.com>", ["Brook, Ada <ada@example.com>"]),
        ("=?utf-8?q?Brook=2C_Ada?= <ada@example.com>", ["Brook, Ada <ada@example.com>"]),
        ("a@example.com; b@example.com (Bo)", ["a@example.com", "Bo <b@example.com>"]),
        ("Team: a@example.com, b@example.com;", ["a@example.com", "b@example.com"]),
        (
            '"boss@example.org <boss@example.org>" <x@example.com>',
            ["boss@example.org <boss@example.org> <x@example.com>"],
        ),
        ("undisclosed-recipients:;", []),
        ("<>", []),
    ],
)
def test_address_lists_are_read_as_people_write_them(header, expected):
    assert [str(address) for address in parse(HEAD + f"To: {header}\n\nx".encode()).to] == expected


def test_an_address_inside_an_encoded_name_is_only_a_name():
    sender = parse(b"From: =?utf-8?q?=3Cme=40example.org=3E=2C?= <eve@example.com>\n\nx").sender
    assert sender == Address(email="eve@example.com", name="<me@example.org>,")


def test_missing_headers_are_empty():
    message = parse(b"Subject: Hello\n\nText")
    assert (message.sender, message.date, message.message_id, message.problem) == (None, None, None, None)


def test_the_date_keeps_the_senders_offset():
    assert parse(HEAD + b"Date: 2 Mar 2026 09:00 +0900 (JST)\n\nx").date.utcoffset() == timedelta(hours=9)


@pytest.mark.parametrize(
    "date", [b"soon", b"31 Feb 2026 09:00 +0000", b"31 Dec 9999 23:00 -1200", b"1 Jan 26 1:00 +9999"]
)
def test_an_impossible_date_is_none(date):
    message = parse(HEAD + b"Date: " + date + b"\n\nx")
    assert (message.date, message.problem) == (None, None)


def test_ids_are_bracketed_short_and_distinct():
    first, second = (parse(HEAD + b"Message-ID: <%b@%d>\n\nx" % (b"a" * 900, n)).message_id for n in (1, 2))
    assert first != second
    assert len(first) <= limits.KEPT_NAME_CHARS
    message = parse(HEAD + b"Message-ID: bare@example.com\nIn-Reply-To: <p@example.com> (Ada's mail)\n\nx")
    assert (message.message_id, message.in_reply_to) == ("<bare@example.com>", ("<p@example.com>",))


def test_long_references_keep_the_root_and_the_nearest():
    references = parse(HEAD + b"References:" + b"".join(b" <%d@x>" % n for n in range(500)) + b"\n\nx").references
    assert (references[0], references[-1], len(references)) == ("<0@x>", "<499@x>", limits.KEPT_REFERENCES)


def test_headers_keep_first_values_without_the_bulky_ones():
    headers = parse(b"Received: by x\nDKIM-Signature: v=1\nX-Tag: one\nX-Tag: two\n" + HEAD + b"\nx").headers
    assert headers == {"x-tag": "one", "from": "ada@example.com", "subject": "Hello"}


def test_attachments_have_names_types_and_sizes():
    message = parse(raw_mail(body="See these.", attachments=[("見積書.pdf", b"x" * 1000), ("../a.txt", "note")]))
    assert message.text == "See these."
    assert message.attachments == (
        Attachment(name="見積書.pdf", content_type="application/pdf", size=1000),
        Attachment(name="a.txt", content_type="text/plain", size=4),
    )


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        (multipart(b"Content-Disposition: attachment\n\nFile", b"\nWords"), "Words"),
        (multipart(b"\nOne", b"Content-Type: image/png\n\nx", b"\nTwo"), "One\n\nTwo"),
        (multipart(b"\n*Rich*", b"Content-Type: text/html\n\n<p>Rich", kind=b"alternative"), "*Rich*"),
        (multipart(b"\n ", b"Content-Type: text/html\n\n<p>Rich", kind=b"alternative"), "Rich"),
        (multipart(b"Content-Type: message/rfc822\n\nSubject: Inner\n\nInner words"), "Inner words"),
        (multipart(b"\nNot --b\n--bb\nyet"), "Not --b\n--bb\nyet"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nNo end", "No end"),
        (b"Content-Type: multipart/mixed; boundary=b\n\nNo parts", "No parts"),
        (b"Content-Type: multipart/mixed\n\n--b\nContent-Type: text/plain\n\nWords\n--b--", "Words"),
        (b"Content-Transfer-Encoding: base64\n\nSGVsbG8hI", "Hello!"),
        (b"Content-Transfer-Encoding: base64\n\nSGk=\nIHlvdQ==\n", "Hi you"),
        (b"Content-Transfer-Encoding: base64\n\nSGk=\n\nList footer", "Hi"),
        (b"Content-Type: text/plain; name*=a; name*0=b\n\nWords", "Words"),
        (b"No blank line above", "No blank line above"),
        (b"Content-Type: text/plain; format=flowed\n\nOne \nline\n> old \n> words\n-- \nAda", "One line"),
        ("Content-Type: text/plain; format=flowed; delsp=yes\n\n会議 \nです".encode(), "会議です"),
        (b"\nA\x00B", "A\ufffdB"),
    ],
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_text_is_found_whatever_the_structure(rest, text, line_end):
    message = parse((HEAD + rest).replace(b"\n", line_end))
    assert (message.text, message.problem) == (text, None)


def test_an_invitation_keeps_its_calendar():
    message = parse(HEAD + multipart(b"\nJoin", b"Content-Type: text/calendar\n\nBEGIN:VCALENDAR", kind=b"alternative"))
    assert (message.text, message.calendar, message.attachments) == ("Join", "BEGIN:VCALENDAR", ())


def test_a_forward_with_no_comment_has_the_forwarded_text_but_an_empty_reply_has_none():
    body = "Sent from my iPhone\n\nBegin forwarded message:\n\n> From: bo@example.com\n> Subject: Hi\n>\n> Lunch?"
    assert parse(raw_mail(subject="Fwd: Hi", body=body)).text == "Lunch?"
    assert parse(raw_mail(subject="Re: Hi", body="> Lunch?")).text == ""


@pytest.mark.parametrize(
    ("rest", "named"),
    [
        (nested(limits.MAX_MIME_DEPTH + 1), "nested deeper than the limit of 30"),
        (multipart(*[b"\nx"] * (limits.MAX_MIME_PARTS + 1)), "more parts than the limit of 1,000"),
        (multipart(*[b"a:\n" * 5000] * 5), "more headers than the limit of 20,000"),
        (b"X-Long: " + b"x" * 70_000 + b"\n\nx", "X-Long header is longer than the limit of 64 KB"),
        (b"X-Many: xxxxxxxxxxxxxxxx\n" * 30_000 + b"\nx", "headers are longer than the limit of 512 KB"),
        (b"To: " + b",".join(b"u%d@example.com" % n for n in range(1001)), "more recipients than the limit of 1,000"),
        (b"Content-Type: text/html\n\n" + b"<b>a</i>" * 100_000, "HTML is nested deeper than the limit of 1,000"),
        (multipart(b"Content-Type: application/pgp-encrypted\n\n", kind=b"encrypted"), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mail_that_is_not_read_names_the_cause_and_keeps_its_headers(rest, named):
    message = parse(HEAD + rest)
    assert named in message.problem
    assert (message.sender_email, message.subject, message.body) == ("ada@example.com", "Hello", "")


def test_a_mail_at_the_limits_is_read():
    assert parse(HEAD + nested(limits.MAX_MIME_DEPTH)).text == "Deep down"
    assert parse(HEAD + multipart(*[b"\nx"] * limits.MAX_MIME_PARTS)).problem is None
    assert parse(HEAD + b"\nx", size=limits.MAX_MESSAGE_BYTES).problem is None


def test_an_oversized_mail_is_known_by_its_stated_size():
    message = parse(HEAD + b"\n", size=limits.MAX_MESSAGE_BYTES + 1)
    assert "limit of 64 MB" in message.problem
    assert message.subject == "Hello"


def test_text_with_no_headers_is_kept_and_flagged():
    message = parse(b"Note: buy milk")
    assert message.text == "Note: buy milk"
    assert "no header" in message.problem


def test_references_of_any_length_keep_the_first_and_the_nearest():
    ids = [f"<{number:070}@example.com>" for number in range(2000)]
    message = parse(HEAD + b"References: " + "\n ".join(ids).encode() + b"\n\nx")
    assert (message.problem, message.references) == (None, (ids[0], *ids[-99:]))


def test_no_address_is_cut_short_where_a_header_is_repeated_or_too_long():
    addresses = [f"{number:080}@example.com" for number in range(900)]
    repeated = parse(HEAD + "".join(f"Reply-To: {address}\n" for address in addresses).encode() + b"\nx")
    assert [address.email for address in repeated.reply_to] == addresses
    overlong = parse(HEAD + f"Reply-To: {', '.join(addresses)}\n\nx".encode())
    assert overlong.reply_to == () and "Reply-To header is longer" in overlong.problem
