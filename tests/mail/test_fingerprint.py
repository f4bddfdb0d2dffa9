"""A mail that is now read better keeps the fingerprint that the first release stored. All mail here is invented."""

import pytest

from tests.mail.test_alternatives import packed, streamed
from tests.mail.test_parse import multipart
from tests.support.mails import DATE
from triage.mail.arrival import arrival
from triage.mail.parse import parse

ID = b"Message-ID: <1@example.com>\nDate: Mon, 2 Mar 2026 09:00:00 +0100\n"
HEAD = ID + b"From: ada@example.com\nSubject: Hello\n"
HTML = b"Content-Type: text/html\n\n<p>Your payment failed.</p>"
WORD = b"=?iso-8859-1?Q?K\xf6ln?="
MAILS = {
    "plain": HEAD + b"\nCAUTION: This email came from outside.\n\nHello",
    "stub": HEAD + multipart(b"\nSee the HTML.", HTML, kind=b"alternative"),
    "HTML and a file": HEAD + multipart(HTML, b"Content-Type: image/png; name=a.png\n\nx"),
    "bare sender": ID + b"From: mailer-daemon\nSubject: Sorry\n\nNo such user.",
    "raw byte in the subject": ID + b"From: ada@example.com\nSubject: %b\n\nHello" % WORD,
    "raw byte in a file's name": HEAD + multipart(b"\nHello", b'Content-Type: image/png; name="%b"\n\nx' % WORD),
    "raw byte in an inner mail": HEAD + multipart(b"\nHi", b"Content-Type: message/rfc822\n\nSubject: %b\n\nx" % WORD),
    "signed": ID + packed(streamed(b"Content-Type: text/plain\n\nHello")),
    "signed, with no Message-ID": packed(streamed(b"Content-Type: text/plain\n\nHello")),
    "long References": HEAD + b"References:%b\n\nHello" % (b" <an-earlier-mail@example.com>" * 3000),
    "long Reply-To": HEAD + b"Reply-To: %b\n\nHello" % b",".join(b"a%d@example.com" % n for n in range(1001)),
}
FIRST_RELEASE = {
    "plain": "bd94de72f3252de3fb33ed8548aae5ba",
    "stub": "4bda9631bb08aeb114d16e5800c12f32",
    "HTML and a file": "521222eaac24df97229cedac357cea29",
    "bare sender": "bd0dddffaece7836966e3c0fdc95bbff",
    "raw byte in the subject": "39a6c6231f978530f6c33c8a0d024770",
    "raw byte in a file's name": "72bbb47319e138fd828303543e51ee5b",
    "raw byte in an inner mail": "0867ad41617fa64b74cef0e8144220ee",
    "signed": "3905a6c73b0201bfa706c0e43194ac03",
    "signed, with no Message-ID": "c78d0981d33a8091a9ef8408a299b473",
    "long References": "f91194f00a1b67d97c6d3f6805842c23",
    "long Reply-To": "33e7bc7114d480bdde38a641c5145b00",
}


@pytest.mark.parametrize("name", MAILS)
def test_the_fingerprint_is_that_of_the_first_release(name):
    raw = MAILS[name]
    assert arrival(parse(raw), raw, DATE, outgoing=False).fingerprint == FIRST_RELEASE[name]
