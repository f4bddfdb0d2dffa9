from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.office import model_that
from triage.actions.edits import Changes, Invalid
from triage.approvals.corrections import correct, explain
from triage.approvals.service import Approvals, Stale
from triage.domain import Label, NotFound, Priority

REPLY = [("write_email", {"body": "Here you are."}), ("done", {})]


@pytest.fixture
def drafted(offices):
    offices.mail = offices.start(model_that(*[REPLY] * 5), undo_seconds=10).receive()
    return offices


def test_a_verdict_waits_out_its_undo_window(drafted):
    card = drafted.approvals.accept(drafted.card.id)
    drafted.work(seconds=9)
    assert drafted.sent == []
    drafted.work(seconds=1)
    assert len(drafted.sent) == 1
    with pytest.raises(Stale, match="too late"):
        drafted.approvals.undo(card.id)


def test_an_undone_verdict_does_nothing_and_the_next_gets_a_whole_window(drafted):
    card = drafted.approvals.accept(drafted.card.id)
    drafted.work(seconds=8)
    drafted.approvals.undo(card.id)
    drafted.approvals.edit(card.id, Changes(body="Second thoughts."))
    drafted.work(seconds=8)
    assert drafted.sent == []
    drafted.work(seconds=2)
    assert [mail.get_content().strip() for mail in drafted.sent] == ["Second thoughts."]


def test_of_many_simultaneous_verdicts_one_is_taken(drafted):
    card = drafted.card

    def accept(_):
        try:
            return drafted.approvals.accept(card.id)
        except Stale:
            return None

    with ThreadPoolExecutor(20) as pool:
        assert sum(result is not None for result in pool.map(accept, range(20))) == 1
    drafted.work(seconds=10)
    assert len(drafted.sent) == 1


def test_an_old_id_is_refused_and_names_its_successor(drafted):
    old = drafted.verdict("feedback", "Again for this one")
    with pytest.raises(Stale, match=drafted.card.id):
        drafted.approvals.accept(old.id)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"to": ""}, "at least one"),
        ({"cc": "not an address"}, "not a mail address"),
        ({"body": " "}, "no text"),
        ({"minutes": 5}, "no minutes"),
    ],
)
def test_a_bad_edit_is_refused_and_the_card_still_waits(office, changes, cause):
    office.start(model_that(REPLY)).receive()
    with pytest.raises(Invalid, match=cause):
        office.approvals.edit(office.card.id, Changes(**changes))
    assert office.card.verdict is None


def test_a_question_cannot_be_accepted(office):
    office.start().receive()
    with pytest.raises(Invalid, match="feedback or ignore"):
        office.approvals.accept(office.card.id)


def test_another_accounts_cards_and_mail_do_not_exist(drafted):
    stranger = Approvals(drafted.db, drafted.services.settings, only=["home"])
    assert stranger.waiting() == []
    for attempt in (lambda: stranger.accept(drafted.card.id), lambda: stranger.mail(drafted.mail.id)):
        with pytest.raises(NotFound):
            attempt()


def test_newer_mail_replaces_the_card_at_no_lower_priority(offices):
    first = offices.start().receive()
    old = offices.card
    newer = offices.receive(
        subject="Re: The budget", body="FYI, it is in the shared folder.", in_reply_to=first.message.message_id
    )
    assert (offices.card.mail_id, newer.decision.label) == (newer.id, Label.RESPOND)
    assert offices.card.priority >= old.priority
    assert offices.approvals.card(old.id).successor == offices.card.id


def test_automated_mail_in_the_thread_leaves_the_card_alone(drafted):
    card = drafted.card
    drafted.receive(
        subject="Away", in_reply_to=drafted.mail.message.message_id, headers={"Auto-Submitted": "auto-replied"}
    )
    assert card in drafted.cards


def test_a_reply_from_elsewhere_retires_the_card(drafted):
    card = drafted.card
    drafted.reply_elsewhere(drafted.mail)
    drafted.work()
    assert drafted.cards == []
    with pytest.raises(Stale, match="replied from elsewhere"):
        drafted.approvals.accept(card.id)
    assert list(drafted.services.checkpoints.list(None)) == []


def test_the_most_urgent_card_comes_first(office):
    office.start().receive(subject="News", body="FYI, the release went out.")
    office.receive(sender="bob@example.com")
    assert [card.priority for card in office.cards] == [Priority.REPLY, Priority.NOTICE]


def test_a_correction_retires_an_approved_card_before_it_is_sent(drafted):
    drafted.approvals.accept(drafted.card.id)
    correct(drafted.approvals, drafted.mail.id, Label.NOTIFY)
    drafted.work(seconds=20)
    assert (drafted.sent, drafted.card.proposal.kind) == ([], "notice")
    correct(drafted.approvals, drafted.mail.id, Label.RESPOND)
    drafted.work()
    assert drafted.card.proposal.kind == "email"


def test_the_explanation_is_the_recorded_trace_and_what_followed(drafted):
    drafted.verdict("accept")
    explanation = explain(drafted.approvals, drafted.mail.message.message_id)
    assert explanation.mail.decision == drafted.mail.decision
    assert "sent to ada@example.com" in explanation.events[-1][1]
    assert [call.task for call in explanation.calls] == ["classify", "reply"]


def test_a_card_whose_checkpoint_is_lost_still_works(drafted):
    drafted.services.checkpoints.delete_thread(drafted.mail.id)
    drafted.verdict("accept")
    assert (len(drafted.sent), drafted.cards) == (1, [])
