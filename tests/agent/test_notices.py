"""Mail that needs no planner has no checkpoint."""

from tests.support.office import model_that
from tests.support.online import CIRCULAR, NEWS
from tests.support.upkeep import count


def test_ignored_mail_and_notices_are_never_checkpointed(offices, monkeypatch):
    offices.start()
    monkeypatch.setattr(offices.services.checkpoints, "put", None)
    assert offices.receive(**CIRCULAR).decision.label == "ignore"
    mail = offices.receive(**NEWS)
    assert offices.card.proposal.kind == "notice"
    offices.verdict("ignore")
    assert (offices.cards, offices.stuck, offices.approvals.mail(mail.id).open) == ([], [], False)


def test_a_notice_gets_a_checkpoint_when_a_reply_is_asked_for(offices):
    offices.start(model_that([("write_email", {"body": "Thanks."}), ("done", {})], label="notify")).receive(**NEWS)
    assert count(offices, "checkpoints") == 0
    offices.verdict("feedback", "Thank him")
    assert count(offices, "checkpoints") > 0 and "Thank him" in offices.requests[-2].text + offices.requests[-1].text
    offices.verdict("accept")
    assert (len(offices.sent), count(offices, "checkpoints")) == (1, 0)
