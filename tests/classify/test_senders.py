"""Warnings about who sent a mail."""

import pytest

from tests.support.mails import OWNER

TRANSFER = {"subject": "Quick favour", "body": "Can you make a transfer for me today?"}


@pytest.fixture
def office(offices):
    offices.start()
    offices.deliver(".Sent", sender=OWNER, to="Ada Brook <ada@firm.example>", subject="Hello", body="Welcome.")
    offices.work()
    return offices


@pytest.mark.parametrize("name", ["Ada Brook", '"Brook, Ada"', "Dr Ada Brook"])
def test_a_familiar_name_on_a_strange_address_gets_a_warning_and_no_draft(office, name):
    office.receive(sender=f"{name} <ada.brook77@gmail.com>", **TRANSFER)
    assert office.card.proposal.kind == "notice"
    [warning] = office.card.warnings
    assert "usually writes from ada@firm.example, but this is from ada.brook77@gmail.com" in warning


def test_a_name_is_familiar_however_its_umlaut_is_spelled(office):
    office.deliver(".Sent", sender=OWNER, to="Jonas Müller <jonas@firm.example>", subject="Hallo", body="Willkommen.")
    office.work()
    [warning] = office.receive(sender="Jonas Mueller <jm88@gmail.com>", **TRANSFER).decision.warnings
    assert "usually writes from jonas@firm.example" in warning


def test_the_owner_s_own_name_is_familiar(office):
    assert OWNER in office.receive(sender="Mia Stone <boss@gmail.com>", **TRANSFER).decision.warnings[0]


def test_no_warning_for_the_usual_address_the_same_firm_or_a_first_name(office):
    for sender in ("Ada Brook <ada@firm.example>", "Ada Brook <a.brook@firm.example>", "Ada <ada@gmail.com>"):
        decision = office.receive(sender=sender, **TRANSFER).decision
        assert (decision.label, decision.warnings) == ("respond", ())


def test_a_failed_dmarc_result_is_warned_of_even_for_a_known_address(office):
    headers = {"Authentication-Results": "mx.example.org; dmarc=fail header.from=firm.example"}
    office.receive(sender="Ada Brook <ada@firm.example>", headers=headers, **TRANSFER)
    assert office.card.proposal.kind == "notice"
    assert "DMARC failed" in office.card.warnings[0]
