import pytest

from tests.support.mails import raw_mail
from tests.support.pdf import pdf
from triage.domain import TriageError
from triage.mail import limits
from triage.mail.attachments import attachment_text
from triage.mail.limits import KEPT_ATTACHMENT_CHARS, KEPT_PDF_PAGES


def test_the_first_pages_of_a_pdf_are_read_whatever_its_stated_type():
    pages = [f"page{number}" for number in range(KEPT_PDF_PAGES + 5)]
    raw = raw_mail(attachments=[("a.pdf", "application/octet-stream", pdf(*pages))])
    assert attachment_text(raw, "a.pdf").split() == pages[:KEPT_PDF_PAGES]


def test_a_text_file_is_read_up_to_the_limit():
    raw = raw_mail(attachments={"メモ.txt": "会議のメモ", "long.csv": "x" * 100_000})
    assert attachment_text(raw, "メモ.txt") == "会議のメモ"
    assert len(attachment_text(raw, "long.csv")) == KEPT_ATTACHMENT_CHARS


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.txt", "no attachment named"),
        ("a.png", "only PDF and text"),
        ("bad.pdf", "damaged"),
        ("scan.pdf", "no text"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(name, cause):
    raw = raw_mail(attachments={"a.png": b"\x89PNG", "bad.pdf": b"%PDF-1.7 and no more", "scan.pdf": pdf("")})
    with pytest.raises(TriageError, match=cause):
        attachment_text(raw, name)


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_PDF_SECONDS", "longer than"), ("MAX_ATTACHMENT_BYTES", "larger than")]
)
def test_a_pdf_past_a_limit_is_given_up(monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(TriageError, match=f"{cause} the limit"):
        attachment_text(raw_mail(attachments={"a.pdf": pdf("words")}), "a.pdf")
