from dataclasses import replace

from tests.support.mails import OWNER, raw_mail
from tests.support.sorting import ME, Desk, store
from tests.support.traffic import traffic
from triage.classify.reading import read
from triage.classify.score import features, starting_weights
from triage.db import history, mails
from triage.evals.backtest.replay import SourceMail, replay
from triage.mail.parse import parse
from triage.settings.sections import ClassifySettings

SUBJECT_FEATURES = ("your_subject", "dull_subject")  # They come from the fitted weights, and not from the past.


def test_the_database_and_the_replay_know_the_same_past(db):
    raws, settings = list(traffic(150)), ClassifySettings()
    replayed = replay((SourceMail(parse(raw)) for raw in raws), ME, starting_weights(settings), settings)
    pasts = []
    for raw in raws:
        mail = store(db, raw)
        if mail.outgoing:
            continue
        expected = next(replayed)
        with db.write() as connection:
            past = history.past(connection, mail)
            if expected.asks_model:
                judged = expected.decision.model_copy(update={"decided_by": "model", "trace": ()})
                mails.decide(connection, mail.id, judged, mail.date)
        assert past == expected.case.past
        learned = {name: value for name, value in expected.case.features.items() if name in SUBJECT_FEATURES}
        assert features(read(mail.message, ME), past, mail.date) | learned == expected.case.features
        pasts.append(past)
    assert any(any(past.thread) and past.judged and any(mail.answered for mail in past.received) for past in pasts)


def test_later_mail_changes_only_whether_the_sender_is_known(db):
    desk = Desk(db)
    desk.receive()
    desk.receive()
    mail = desk.last
    with db.read() as connection:
        before = history.past(connection, mail)
    desk.answer()
    desk.receive()
    with db.read() as connection:
        assert history.past(connection, mail) == replace(before, known=True)


def test_another_accounts_mail_is_no_history(db):
    store(db, raw_mail(), "home")
    store(db, raw_mail(sender=OWNER, to="ada@example.com"), "home")
    mail = Desk(db).add()
    with db.read() as connection:
        assert history.past(connection, mail) == history.Past()
