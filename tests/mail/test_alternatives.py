"""Which of a mail's parts is read, and how those that are packed or mislabelled are opened. All mail is invented."""

import base64
import binascii

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs7

from tests.support.mails import DATE, raw_mail
from triage.classify.signals import Origin, origin_of
from triage.mail.attachments import attachment_text
from triage.mail.parse import parse

FAILED = "Your payment of 40 euros failed. Update your card by Friday."
SMALL_PRINT = "Example Ltd is a company at 1 Kiln Lane, and sends this to all who hold an account with it. " * 9
CALENDAR = "BEGIN:VCALENDAR\nMETHOD:REQUEST\nEND:VCALENDAR\n"


@pytest.mark.parametrize(
    "plain",
    [
        "Your mail app cannot show HTML.",
        "Zobacz tę wiadomość w przeglądarce: https://example.com/view",
        f"View this online.\n\n{SMALL_PRINT}",
        "Your payment of 40...",
        f"<html><body><p>{FAILED}</p></body></html>",
    ],
    ids=lambda plain: plain[:20],
)
def test_the_html_is_read_when_the_plain_part_does_not_say_the_same(plain):
    html = f"<style>p {{color: red}}</style><!-- a > b --><img src=logo><p>{FAILED}</p><p>{SMALL_PRINT}</p>"
    assert parse(raw_mail(body=plain, html=html)).text.startswith(FAILED)


@pytest.mark.parametrize(
    "html",
    [
        "<p>See <a href='https://example.com/a'>the <b>pl</b>an</a> &amp; the caf&eacute;.</p>",
        "<img src='plan.png'>",
        "<div>" * 2000 + "Too deep to convert",
    ],
    ids=lambda html: html[:20],
)
def test_the_plain_part_is_kept_when_the_html_offers_no_more(html):
    plain = "See the *plan* <https://example.com/a> & the café."
    message = parse(raw_mail(body=plain, html=html))
    assert (message.text, message.problem) == (plain, None)


@pytest.mark.parametrize("name", ["invite.ics", "meeting"])
def test_an_invitation_is_found_whatever_its_label(name):
    files = [("notes.ics", "application/octet-stream", "No calendar"), (name, "application/octet-stream", CALENDAR)]
    assert parse(raw_mail(attachments=files)).calendar == CALENDAR


@pytest.mark.parametrize("sender", [b"MAILER-DAEMON", b"Mail System <mailer-daemon>", b"postmaster (Mail System)"])
def test_a_server_with_no_domain_sends_a_bounce(sender):
    message = parse(b"From: %b\nAuto-Submitted: auto-replied\nSubject: Sorry\n\nNo such user." % sender)
    assert origin_of(message)[0] is Origin.BOUNCE


def test_a_person_s_name_alone_is_no_address():
    assert parse(b"From: Ada\nSubject: Hello\n\nHello").sender is None


@pytest.mark.parametrize(
    "word",
    [
        b"=?iso-8859-1?Q?Gr=FC\xdfe_aus_K\xf6ln?=",
        "=?iso-8859-1?Q?Grüße_aus_Köln?=".encode(),
        b"=?utf-8?q?Gr\xfc\xdfe_aus?= =?utf-8?q?_K=C3=B6ln?=",
        "=?UTF-8?Q?Gr=C3=BCße aus Köln?=".encode(),
    ],
)
def test_raw_bytes_in_an_encoded_word_are_read(word):
    message = parse(b"From: %b <a@example.com>\nSubject: %b\n\nHello" % (word, word))
    assert message.subject == message.sender.name == "Grüße aus Köln"


def signed(content):
    key, name, day = ec.generate_private_key(ec.SECP256R1()), x509.Name([]), DATE
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day).sign(key, hashes.SHA256())
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(certificate, key, hashes.SHA256())
    return builder.sign(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])


def streamed(content):
    """BER with no lengths and the content in chunks, as Outlook and Thunderbird write it. It has no signer."""
    pieces = (content[start : start + 100] for start in range(0, len(content), 100))
    chunks = b"".join(b"\x04%c%b" % (len(piece), piece) for piece in pieces)
    head = binascii.a2b_hex("308006092a864886f70d010702a08030800201013100308006092a864886f70d010701a0802480")
    return head + chunks + b"\0\0" * 3 + b"\x31\0" + b"\0\0" * 3


def packed(content, content_type=b"application/pkcs7-mime; smime-type=signed-data; name=smime.p7m"):
    head = b"From: ada@example.com\nSubject: Signed\nContent-Type: %b\nContent-Transfer-Encoding: base64\n\n"
    return head % content_type + base64.encodebytes(content)


@pytest.mark.parametrize("pack", [signed, streamed])
@pytest.mark.parametrize("size", [10, 200_000])
def test_opaque_signed_mail_is_read_with_its_files(pack, size):
    raw = packed(pack(raw_mail(body="Can you sign?", attachments={"terms.txt": "Terms", "scan.png": b"x" * size})))
    message = parse(raw)
    assert (message.subject, message.text, message.problem) == ("Signed", "Can you sign?", None)
    assert [file.name for file in message.attachments] == ["terms.txt", "scan.png"]
    assert attachment_text(raw, "terms.txt") == "Terms"


def test_signed_mail_is_read_as_an_octet_stream_and_when_signed_twice():
    once = packed(signed(b"Content-Type: text/plain\n\nHello"), b"application/octet-stream; name=smime.p7m")
    assert parse(once).text == parse(packed(signed(once))).text == "Hello"


@pytest.mark.parametrize("content", [b"", b"\x30\x80" * 5000, streamed(raw_mail())[:200]], ids=len)
def test_s_mime_that_cannot_be_opened_says_so(content):
    assert "open it in your mail app" in parse(packed(content)).problem


def test_a_signed_document_stays_an_attachment():
    file = ("deed.pdf.p7m", "application/pkcs7-mime", signed(b"Content-Type: text/plain\n\nThe deed"))
    message = parse(raw_mail(body="Attached.", attachments=[file]))
    assert (message.body, message.attachments[0].name) == ("Attached.", "deed.pdf.p7m")
