import pytest

from tests.support.office import model_that
from tests.support.upkeep import count, draft, found, mail_cards
from triage.db import bulk, credentials, follow_ups, jobs, secrets, workers
from triage.db.tables import mails
from triage.domain import TriageError
from triage.settings import load_settings
from triage.upkeep import copying
from triage.upkeep.backups import back_up
from triage.upkeep.moving import move


def move_office(office, url):
    """The office still works on the old database until it is started again."""
    moved = move(office.services.settings, url, office.clock)
    office.database_url = load_settings(office.home).database
    return moved


def test_cards_history_search_memory_tokens_and_secrets_arrive_intact(offices, other_url):
    script = model_that([("search_mail", {"query": "narwhal"})], [("write_email", {"body": "First."})])
    mail = offices.start(script).receive(body="Could you send me the walrus figures?")
    offices.memory.forget(offices.memory.add("background", "I run the Lisbon office.").id)
    with offices.db.write() as connection:
        token, secret = credentials.issue(connection, credentials.Kind.TOKEN, offices.clock())
        secrets.put(connection, offices.home, "work", "google", "grant")
    card, history = offices.card, offices.memory.history()

    assert move_office(offices, other_url).configured
    assert offices.database_url == other_url
    offices.start(model_that([("write_email", {"body": "Second."})]))
    assert (offices.card, offices.memory.history(), found(offices, "walrus")) == (card, history, [mail.id])
    with offices.db.read() as connection:
        assert credentials.find(connection, credentials.Kind.TOKEN, secret, offices.clock()) == token
        assert secrets.get(connection, offices.home, "work", "google") == "grant"
    offices.verdict("feedback", "Once more for this one")
    assert "narwhal" in [request for request in offices.requests if request.tools][-1].text
    offices.verdict("accept")
    assert (len(offices.sent), offices.cards, offices.stuck) == (1, [], [])


def test_each_approval_is_sent_once_even_if_a_paused_worker_wakes_on_the_old_database(offices, other_url):
    offices.start()
    sending, decided, _waiting = (draft(offices, subject=subject) for subject in ("One", "Two", "Three"))
    offices.smtp.refuse = "451 try later"
    offices.verdict("accept", card=sending)
    offices.smtp.refuse = None
    offices.approvals.accept(decided.id)
    with offices.db.write() as connection:
        assert jobs.take_due(connection, ["work"], offices.clock(), 10)  # as by a worker that was killed

    move_office(offices, other_url)
    with offices.db.write() as connection:
        for card in (sending, decided):
            jobs.advance(connection, "work", card.mail_id, card.id, offices.clock())
    offices.work(minutes=1)
    assert offices.sent == []
    assert {card.proposal.kind for card in offices.cards} == {"notice"}
    assert any("was moved to" in card.proposal.text for card in offices.cards)

    offices.start()
    assert sorted(sent["Subject"] for sent in offices.sent) == ["Re: One", "Re: Two"]
    assert len(offices.cards) == 1


def test_moving_back_overwrites_what_the_first_move_left(office, postgres):
    office.start().receive()
    move_office(office, postgres.new_database())
    office.start().receive(subject="Later")
    move_office(office, "sqlite")
    assert office.database_url is None
    assert len(office.start().cards) == len(mail_cards(office)) == 2


def test_numbers_of_deleted_mail_are_not_used_again(offices, other_url):
    offices.start().receive()
    gone = offices.receive(subject="Gone")
    with offices.db.write() as connection:
        last = follow_ups.last_seq(connection)
        connection.execute(mails.delete().filter_by(id=gone.id))
    move_office(offices, other_url)
    offices.start().receive(subject="Later")
    with offices.db.read() as connection:
        assert follow_ups.last_seq(connection) > last


def test_postgres_does_not_cut_off_the_side_of_a_copy_that_waits(postgres):
    with copying.open_database(postgres.new_database()) as db:
        for transaction in (bulk.snapshot, copying.exclusive):
            with transaction(db) as connection:
                assert connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar() == "0"


def test_a_move_is_refused_beside_a_worker(offices, other_url):
    offices.start().receive()
    with offices.db.write() as connection:
        workers.beat(connection, "one")
    with pytest.raises(TriageError, match="worker is running"):
        move_office(offices, other_url)
    assert len(offices.cards) == 1


def test_a_move_that_fails_leaves_the_old_database_in_use_and_can_be_repeated(office, other_url, monkeypatch):
    office.start().receive()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(copying, "_put", lambda *_: 1 / 0)
        move_office(office, other_url)
    assert (len(office.cards), load_settings(office.home).database) == (1, None)
    assert move_office(office, other_url).mails == 1


def test_the_same_database_under_another_name_is_refused(offices):
    url = offices.start().services.settings.database_url
    offices.receive()
    alias = url.replace(":///", ":////.") if url.startswith("sqlite") else f"{url}?application_name=other"
    with pytest.raises(TriageError, match="already"):
        move_office(offices, alias)
    assert count(offices, "mails") == 1


def test_the_old_database_is_not_moved_backed_up_or_worked_on_again(office, tmp_path):
    office.start().receive()
    move_office(office, f"sqlite:///{tmp_path / 'second'}")
    with pytest.raises(TriageError, match="was moved to"):
        move_office(office, f"sqlite:///{tmp_path / 'third'}")
    with pytest.raises(TriageError, match="was moved to"):
        back_up(office.services.settings, tmp_path / "backup")
    office.database_url = None
    with pytest.raises(TriageError, match="was moved to"):
        office.start()


def test_the_config_is_left_alone_where_the_environment_names_the_database(office, tmp_path, monkeypatch):
    office.start().receive()
    monkeypatch.setenv("TRIAGE_DATABASE", office.services.settings.database_url)
    before = (office.home / "triage.toml").read_text()
    assert not move_office(office, f"sqlite:///{tmp_path / 'second'}").configured
    assert (office.home / "triage.toml").read_text() == before


@pytest.mark.parametrize("url", ["", "mysql://host/name", "postgresql://me:secret@host:port/name", "triage.db"])
def test_a_wrong_url_is_refused_without_being_repeated(office, url):
    with pytest.raises(TriageError, match="name the new database like"):
        move_office(office.start(), url)
