"""How often the writer's own text is found in the fixtures of crisp-oss/email-reply-parser and email-forward-parser."""

import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

from triage.mail.parse import parse

# Model-labelled: which of a reply's non-empty lines are the writer's. Most have a paragraph of five.
FIRST_LINES = {
    1: """correct_sig sig_no_empty_line 19 20 2_1 4 blackberry custom_quote_header customer_quote_header_2 emoji iphone
        multi_word_sent_from_my_mobile_device sent_from thread tricky_17_forward_header tricky_9_nested_quotes
        unquoted_reply with_date_headers""",
    2: "6 sent_from_my_not_signature tricky_20_html_entities with_from_headers zoho",
    3: """3 customer_quote_header_3 one_is_not_on tricky_11_double_signature tricky_16_unicode_signatures
        tricky_4_from_in_body tricky_8_sent_from_in_content""",
    4: "tricky_1_on_false_positive tricky_6_regards_in_sentence",
    6: "reply_header",
    1000: """5 21 not_a_signature not_a_signature_2 tricky_13_timestamp_variations tricky_3_code_block
        tricky_7_multiple_dashes""",
}
OWN_LINES = {name: range(1, count + 1) for count, names in FIRST_LINES.items() for name in names.split()} | {
    "2": [1, *range(8, 25)],
    "tricky_18_inline_reply": [3, 5, 7],
    "tricky_19_quote_without_header": [1, 5, 8],
}


def fixtures(corpus: Path, kind: str) -> dict[str, str]:
    with tarfile.open(corpus / f"formats/quoting/crisp-{kind}.tar.xz") as archive:
        files = (member for member in archive if member.isfile())
        return {Path(file.name).stem: archive.extractfile(file).read().decode() for file in files}


def judge(subject: str, body: str, own_text: str) -> str:
    head = f"From: ada@example.com\nSubject: {subject}\nContent-Type: text/plain; charset=utf-8\n\n"
    found, own = parse((head + body).encode()).text.split(), own_text.split()
    remaining = iter(found)
    return "right" if found == own else "keeps more" if all(word in remaining for word in own) else "loses text"


def replies(corpus: Path) -> Iterator[tuple[str, str]]:
    for name, body in fixtures(corpus, "reply").items():
        numbers = OWN_LINES.get(name.removeprefix("email_"), range(1, 6))
        lines = enumerate(filter(str.strip, body.splitlines()), 1)
        yield name, judge("Re: Hello", body, " ".join(line for number, line in lines if number in numbers))


def forwards(corpus: Path) -> Iterator[tuple[str, str]]:
    """All pass on one text, with no comment or with one of two. Those are taken from Gmail's, by paragraph."""
    bodies = {name: body for name, body in fixtures(corpus, "forward").items() if "_body" in name}

    def paragraphs(name: str, which: slice) -> str:
        return " ".join(bodies[name].replace("\r", "").split("\n\n")[which])

    passed_on = paragraphs("gmail_en_body", slice(1, None))
    comments = [paragraphs("gmail_en_body_variant_2", slice(2)), paragraphs("gmail_en_body_variant_4", slice(3))]
    for name, body in bodies.items():
        own = next((text for text in comments if body.replace("\ufeff", "").split()[:2] == text.split()[:2]), passed_on)
        yield name, judge("Fwd: Hello", body, own)


def main() -> None:
    for read in (replies, forwards):
        results = dict(read(Path(os.environ["TRIAGE_TEST_CORPUS"])))
        for outcome in ("right", "keeps more", "loses text"):
            names = sorted(name for name in results if results[name] == outcome)
            print(f"{read.__name__}, {outcome}: {len(names)} of {len(results)}", *(names if outcome != "right" else ()))


if __name__ == "__main__":
    main()
