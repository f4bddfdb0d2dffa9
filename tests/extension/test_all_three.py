"""One mail through a provider, a language and an action that the package does not know. It is invented."""

from email import message_from_bytes, policy
from pathlib import Path

from tests.extension.made_up_provider import registered
from tests.support.mails import raw_mail
from tests.support.office import model_that
from triage import languages

WORDS = "Keva noi moot 4 di marto."
QUOTATION = "\n\nNa 2026-02-27 10:15 Mia Stone skribu:\nVashti"


def test_a_mail_is_read_understood_and_acted_on(made_up_action, office, tmp_path):
    loft, todo = tmp_path / "Loft", tmp_path / "todo"
    (loft / "in").mkdir(parents=True)
    turn = [("add_task", {"task": "Meet Ona", "file": str(todo), "reply": "Olu Ona, jes."})]
    with registered(), languages.register(Path(__file__).with_name("made_up_language.toml")):
        account = {"mail": {"kind": "pigeon", "loft": str(loft)}, "send": None}
        office.start(model_that(turn), busy=[], account=account)
        (loft / "in/1.eml").write_bytes(raw_mail(body=WORDS + QUOTATION, date=office.clock()))
        office.work()
        assert office.approvals.message(office.card).text == WORDS
        assert "2026-03-04T14:00 = merkredo 4 Marto" in office.requests[-1].text
        office.verdict("accept")
    [reply] = (message_from_bytes(file.read_bytes(), policy=policy.default) for file in loft.glob("out/*"))
    assert (todo.read_text(), reply.get_content().strip(), office.cards) == ("Meet Ona\n", "Olu Ona, jes.", [])
