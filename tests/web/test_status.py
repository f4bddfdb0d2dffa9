from tests.support.maildir import make_maildir
from tests.support.web import signed_in, stranger, with_token
from triage.db import accounts, jobs


def test_overdue_jobs_are_not_shown_as_nothing_waiting(office):
    client = signed_in(office.start())
    assert "Nothing waiting" in client.get("/status").text
    with office.db.write() as connection:
        jobs.add(connection, "work", "tidy", office.clock())
    office.clock.advance(seconds=11)
    page = client.get("/status").text
    assert "1 overdue job" in page
    assert "Nothing waiting" not in page


def test_an_account_that_the_config_lacks_is_shown_but_not_to_a_token_for_some_accounts(office):
    make_maildir(office.home / "Home", ".Sent")
    office.start(accounts={"home": {"address": "mia@example.net", "mail": {"kind": "maildir", "path": "Home"}}})
    with office.db.write() as connection:
        accounts.register(connection, "attic", office.clock())
    assert "triage rename attic NEW" in signed_in(office).get("/status").text
    assert list(with_token(office).get("/api/v1/status").json()["unconfigured"]) == ["attic"]
    assert "attic" not in with_token(office, "home").get("/api/v1/status").text


def test_a_sync_in_the_future_is_no_sign_of_health(office):
    client = stranger(office.start())
    office.clock.advance(hours=-1)
    assert client.get("/healthz").status_code == 503
    office.work()
    assert client.get("/healthz").status_code == 200
