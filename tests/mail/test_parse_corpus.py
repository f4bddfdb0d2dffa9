"""Reading public mail, against the expected values that its publishers give."""

import json
import re
from collections import Counter

from tests.benchmarks import quoting
from triage.mail.files import read_eml
from triage.mail.html_text import html_to_text
from triage.mail.parse import parse
from triage.mail.quoting import new_text, split_quoted

MOJIBAKE = re.compile(
    r"\ufffd|Ã[\x80-\xbf]|â€|=\?[\w-]+\?[bq]\?|=[C-E][0-9A-F]=[89AB][0-9A-F]|\x1b|Content-Type:", re.I
)


def test_every_mail_is_read_and_none_is_garbled(corpus):
    paths = [path for folder in ("formats", "automated") for path in sorted((corpus / folder).rglob("*.eml"))]
    messages = {"/".join(path.parts[-2:]): parse(read_eml(path)) for path in paths}
    garbled = {name for name, message in messages.items() if MOJIBAKE.search(f"{message.subject} {message.text}")}
    assert len(messages) > 150
    assert garbled == {"thirdparty/000.eml", "thirdparty/002.eml", "thirdparty/004.eml"}  # broken on purpose
    assert all(not message.headers for message in messages.values() if message.problem)


def test_headers_agree_with_stalwart(corpus):
    paths = sorted((corpus / "formats/stalwart").rglob("*.eml"))
    assert paths
    for path in paths:
        top = json.loads(path.with_suffix(".json").read_text())["parts"][0]
        expected = {header["name"]: header["value"] for header in top["headers"] if isinstance(header["name"], str)}
        message = parse(read_eml(path))
        assert message.subject == expected.get("subject", {}).get("Text", ""), path
        if "message_id" in expected:
            assert message.message_id == f"<{expected['message_id']['Text']}>", path
        for name, found in (("from", [message.sender] if message.sender else []), ("to", message.to)):
            listed = expected.get(name, {}).get("Address", {}).get("List", [])
            mailboxes = [(each["address"].lower(), each["name"] or "") for each in listed if each["address"]]
            assert [(each.email, each.name) for each in found] == mailboxes, path


def test_replies_agree_with_the_expected_text(corpus):
    folder = corpus / "formats/quoting"
    cases = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        path = folder / case["path"]
        body = parse(read_eml(path)).body if path.suffix == ".eml" else path.read_text()
        keeps_signature = case["path"].startswith("talon") and "Sent " in case["reply"]  # talon strips only quotations
        found = split_quoted(body)[0] if keeps_signature else new_text(body)
        assert found.split() == case["reply"].split(), path


def test_html_replies_lose_their_history(corpus):
    paths = sorted((corpus / "formats/quoting/talon/html_replies").glob("*.html"))
    assert {" ".join(new_text(html_to_text(path.read_text())).split()) for path in paths} == {
        "Hi. I am fine. Thanks, Alex"
    }


def test_replies_and_forwards_of_many_apps_never_lose_their_text(corpus):
    replies = Counter(outcome for _, outcome in quoting.replies(corpus))
    assert replies["loses text"] == 0
    assert replies["right"] >= 84
    assert Counter(outcome for _, outcome in quoting.forwards(corpus)) == {"right": 190}
