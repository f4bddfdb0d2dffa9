import pytest
from sqlalchemy import select

from tests.support.maildir import deliver, make_maildir
from tests.support.mails import raw_mail
from tests.support.office import write_config
from tests.support.upkeep import count, found
from triage.db import credentials, secrets, workers
from triage.db.tables import metadata
from triage.domain import TriageError
from triage.settings import load_settings
from triage.upkeep.accounts import remove

# Its name differs from the other account's only by case, which SQLite's LIKE would not see.
OTHER = {"Work": {"address": "me@example.org", "mail": {"kind": "maildir", "path": "Other"}}}


def two_accounts(office):
    other = make_maildir(office.home / "Other")
    office.start(accounts=OTHER)
    deliver(other, raw_mail(sender="zanzibar@example.com", subject="Zanzibar", body="Could you send me Zanzibar?"))
    office.work()
    office.verdict("feedback", "Zanzibar is on its way.")
    office.services.memory.account("Work").add("background", "I live in Zanzibar.")
    with office.db.write() as connection:
        secrets.put(connection, office.home, "Work", "google", "grant")
    office.memory.add("background", "I run the Lisbon office.")
    return office.receive(body="Could you send me the walrus figures?")


def test_an_account_goes_with_all_its_data_and_the_other_works_on(offices):
    kept = two_accounts(offices)
    history = offices.memory.history()
    remove(offices.services.settings, "Work")

    assert list(load_settings(offices.home).accounts) == ["work"]
    with offices.db.read() as connection:
        everything = [connection.execute(select(table)).all() for table in metadata.sorted_tables]
        everything += connection.exec_driver_sql("SELECT prefix, value FROM store").all()
    assert "Zanzibar" not in str(everything)
    assert "'Work'" not in str(everything)
    assert "memory.Work" not in str(everything)
    assert {each.config["configurable"]["thread_id"] for each in offices.services.checkpoints.list(None)} == {kept.id}

    offices.start()
    assert (offices.memory.history(), found(offices, "walrus"), count(offices, "search")) == (history, [kept.id], 1)
    offices.verdict("feedback", "On Thursday.")
    offices.verdict("accept")
    assert len(offices.sent) == 1


def test_nothing_of_it_is_left_readable_in_the_sqlite_files(office):
    two_accounts(office)

    def readable():
        return any(b"anzibar" in file.read_bytes() for file in office.home.glob("triage.sqlite*"))

    remove(office.services.settings, "Work")
    assert not readable()
    assert b"walrus" in (office.home / "triage.sqlite").read_bytes()


def test_tokens_lose_the_account_and_one_that_had_no_other_is_revoked(offices):
    two_accounts(offices)
    with offices.db.write() as connection:
        for name, scope in {"all": None, "both": ["Work", "work"], "one": ["Work"]}.items():
            credentials.issue(connection, credentials.Kind.TOKEN, offices.clock(), name=name, accounts=scope)
    remove(offices.services.settings, "Work")
    with offices.db.read() as connection:
        left = {each.name: each.accounts for each in credentials.current(connection, offices.clock())}
    assert left == {"all": None, "both": ["work"]}


MAIL = 'address = "me@example.org", mail = { kind = "maildir", path = "Mail" }'
LAYOUTS = {
    "headings": '[accounts.old]\naddress = "me@example.org"\n\n[accounts.work]\naddress = "me@example.org" # mine\n'
    'mail = { kind = "maildir", path = "Mail" }\n\n[accounts.old.mail]\nkind = "maildir"\npath = "Old"\n',
    "inline": f"[accounts]\nold = {{ {MAIL} }}\nwork = {{ {MAIL} }} # mine\n",
    "dotted": f"accounts.old = {{ {MAIL} }}\naccounts.work = {{ {MAIL} }} # mine\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("windows", [False, True])
def test_the_rest_of_the_config_stays_as_it_was_written(tmp_path, layout, windows):
    text = f"# My settings\n{LAYOUTS[layout]}"
    real = tmp_path / "dotfiles.toml"
    real.write_bytes(("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode())
    real.chmod(0o640)
    (tmp_path / "triage.toml").symlink_to(real)
    remove(load_settings(tmp_path), "old")
    assert list(load_settings(tmp_path).accounts) == ["work"]
    assert "# My settings" in real.read_text() and "# mine" in real.read_text() and "old" not in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


def test_other_sections_stop_naming_the_account(office):
    tools = {"shop": {"command": ["shop"], "allow": ["refund"], "accounts": ["Work"]}}
    write_config(office.home, accounts=OTHER, notify={"accounts": {"Work": {}}}, tools=tools)
    remove(load_settings(office.home), "Work")
    settings = load_settings(office.home)
    assert (settings.notify.accounts, settings.tools["shop"].accounts) == ({}, ())


def test_an_account_that_has_already_left_the_config_can_be_removed(office):
    two_accounts(office)
    remove(office.start().services.settings, "Work")
    assert count(office, "mails") == 1


@pytest.mark.parametrize("name", ["wrok", ""])
def test_an_unknown_account_is_refused(office, name):
    with pytest.raises(TriageError, match="no account named"):
        remove(office.start().services.settings, name)


def test_a_removal_is_refused_beside_a_worker(office):
    office.start().receive()
    with office.db.write() as connection:
        workers.beat(connection, "one")
    with pytest.raises(TriageError, match="worker is running"):
        remove(office.services.settings, "work")
    assert (count(office, "mails"), list(load_settings(office.home).accounts)) == (1, ["work"])
