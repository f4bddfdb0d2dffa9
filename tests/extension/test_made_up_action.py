"""An action that the package does not know, on a card of two steps, through every face."""

import pytest

from tests.support.office import model_that
from tests.support.web import signed_in
from triage.actions.edits import Changes
from triage.outbox.outbox import Outbox

pytestmark = pytest.mark.usefixtures("made_up_action")


def propose(office, file):
    turn = [("add_task", {"task": "Send <b>figures</b>", "file": str(file), "reply": "It is on my list."})]
    office.mail = office.start(model_that(turn)).receive()
    return office.card


def test_one_approval_covers_both_steps_as_edited(offices, tmp_path):
    propose(offices, tmp_path / "todo")
    assert not (tmp_path / "todo").exists()
    offices.verdict("edit", Changes(subject="Send the figures"))
    assert (tmp_path / "todo").read_text() == "Send the figures\n"
    assert [mail.get_content().strip() for mail in offices.sent] == ["It is on my list."]
    assert (offices.cards, offices.stuck) == ([], [])


def test_every_face_shows_all_that_the_approval_covers(office, tmp_path):
    card, client = propose(office, tmp_path / "todo"), signed_in(office)
    record = client.get(f"/api/v1/cards/{card.id}").json()
    assert (record["kind"], record["proposal"]) == ("task", {"text": "Send <b>figures</b>", "file": card.proposal.file})
    assert [(each["kind"], each["proposal"]["to"]) for each in record["then"]] == [("email", ["ada@example.com"])]
    page = client.get(f"/cards/{card.id}").text
    assert "Add and send" in page and "Send &lt;b&gt;figures" in page
    preview = client.post(f"/parts/cards/{card.id}/preview", json={}).text
    for shown in (page, preview, client.get(f"/threads/{card.id}").text):
        assert "It is on my list" in shown and "<b>figures" not in shown.replace('"subject":"Send <b>figures', "")


def test_a_failed_step_stops_the_next_and_both_can_be_tried_again(office, tmp_path):
    propose(office, tmp_path / "lists/todo")
    office.verdict("accept")
    assert office.sent == [] and "Your task was not added: the list's folder is missing" in office.card.reason
    (tmp_path / "lists").mkdir()
    office.verdict("accept")
    assert (len((tmp_path / "lists/todo").read_text().splitlines()), len(office.sent), office.cards) == (1, 1, [])


@pytest.mark.parametrize("refusal", ["451 later", "554 no"])
def test_a_step_that_is_done_is_not_repeated_when_the_next_is(office, tmp_path, refusal):
    propose(office, tmp_path / "todo")
    office.smtp.refuse = refusal
    office.verdict("accept")
    office.smtp.refuse = None
    if refusal == "554 no":
        assert office.card.proposal.kind == "email"
        assert office.card.reason.startswith("The task was added. Your reply was not sent")
        office.verdict("accept")
    office.work(minutes=1)
    assert (len((tmp_path / "todo").read_text().splitlines()), len(office.sent), office.cards) == (1, 1, [])


def test_a_step_cut_short_by_a_crash_is_unclear_and_stops_the_next(office, tmp_path, monkeypatch):
    propose(office, tmp_path / "todo")
    monkeypatch.setattr(Outbox, "_record", lambda *_: 1 / 0)
    office.verdict("accept")
    office.work(seconds=5)
    text = office.card.proposal.text
    assert "unclear whether your task was added" in text and "It is on my list." in text
    assert (len((tmp_path / "todo").read_text().splitlines()), office.sent) == (1, [])
