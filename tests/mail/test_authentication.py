"""All mail here is invented. The orders of headers follow those of the providers named."""

import pytest

from triage.domain import Message
from triage.mail.authentication import dmarc_failed
from triage.mail.parse import parse

ENTRY = "Received: from out.example.com (out.example.com [203.0.113.7])\n by mx.example.org with ESMTPS"
DELIVERY = "Received: from mx.example.org ([10.0.0.2]) by store.internal with LMTP"
RELAY = "Received: from laptop ([198.51.100.9]) by out.example.com with ESMTPSA"


def results(text, server="mx.example.org"):
    return f"Authentication-Results: {server};\n {text}"


FAIL, PASS = results("spf=pass; dmarc=fail (p=none) header.from=example.com"), results("dmarc=pass")
FAILED = {
    "no trace": [FAIL],
    "above the hop that brought it in": [DELIVERY, FAIL, ENTRY, RELAY],
    "under that hop, as at Gmail": ["Received: by 2002:db8::1 with SMTP", ENTRY, FAIL, RELAY],
    "a forged pass below": [FAIL, PASS, ENTRY, PASS],
    "a header for each method, as at iCloud": [
        "Received: from out.example.com ([203.0.113.7]) by smtpin-4 (Postfix)",
        results("dkim=none", "dkim.example.org"),
        results("dmarc=fail", "dmarc.example.org"),
    ],
    "no server name, as at Microsoft": [
        "Received: from a.prod.outlook.com (2001:db8::5) by b.prod.outlook.com with HTTPS",
        "Authentication-Results: spf=fail (sender IP is 203.0.113.7) smtp.mailfrom=example.com;dmarc=fail action=none",
    ],
    "capitals, a version and spaces": [results("DMARC/1 = Fail", "MX.example.org 1")],
}
NOT_FAILED = {
    "no header": [ENTRY],
    "a pass": [PASS, ENTRY],
    "a passing error": [results("dmarc=temperror")],
    "other methods": [results("spf=fail; dkim=fail; dmarc=none")],
    "a failure below a pass": [PASS, FAIL, ENTRY],
    "our server's name below the next hop": [results("spf=pass"), ENTRY, FAIL],
    "another server right under ours": [results("spf=pass"), results("dmarc=fail", "mx.example.net")],
    "ours adds none, and the sender does": [DELIVERY, ENTRY, results("dmarc=fail", "mx.example.net")],
    "ours adds none, and a relay does": [ENTRY, RELAY, results("dmarc=fail", "out.example.com")],
    "an earlier hop's sealed result": [f"ARC-{FAIL}", ENTRY],
    "in a comment": [results("arc=pass (i=1; dmarc=fail (old)); dmarc=pass")],
    "in an address": [results('spf=pass smtp.mailfrom="a;dmarc=fail"@example.com')],
}


def read(headers):
    return parse("\n".join([*headers, "From: ada@example.com", "", "Hello"]).encode())


@pytest.mark.parametrize("case", FAILED)
def test_a_failure_that_the_receiving_server_recorded_counts(case):
    message = read(FAILED[case])
    assert dmarc_failed(message)
    assert dmarc_failed(Message.model_validate_json(message.model_dump_json()))


@pytest.mark.parametrize("case", NOT_FAILED)
def test_nothing_else_counts(case):
    message = read(NOT_FAILED[case])
    assert message.text == "Hello"
    assert not dmarc_failed(message)
