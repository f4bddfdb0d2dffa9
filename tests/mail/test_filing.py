from datetime import UTC, datetime, timedelta

import pytest

from tests.support.mails import raw_mail
from triage.providers.filing import FolderChoice, Watch
from triage.settings import SettingsError, parse_settings

FOLDERS = ["Clients", "Clients/Acme", "Lists/Dev", "Lists.Noisy", "Listless", "[Work]", "Triage", "Clients/Trash"]
NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("setting", "chosen"),
    [
        (["*"], FOLDERS[:-1]),
        ([], []),
        (["INBOX"], []),
        (["clients"], ["Clients", "Clients/Acme"]),
        (["INBOX.Clients.Acme", "[Work]"], ["Clients/Acme", "[Work]"]),
        (["Lists/*", "!*/Noisy"], ["Lists/Dev"]),
        (["!Lists", "!Clients"], ["Listless", "[Work]", "Triage"]),
    ],
)
def test_the_setting_chooses_folders(setting, chosen):
    assert list(filter(FolderChoice(setting).includes, FOLDERS)) == chosen
    assert list(FolderChoice(setting).unmatched(FOLDERS)) == []


@pytest.mark.parametrize("value", ['[""]', '["!"]', '["*a*a*a*a"]', '"Clients"'])
def test_a_setting_that_cannot_name_a_folder_is_refused(tmp_path, value):
    account = '[accounts.work]\naddress = "me@example.org"\nmail = { kind = "maildir", path = "Mail" }\n'
    with pytest.raises(SettingsError, match="folders"):
        parse_settings(f"{account}folders = {value}", tmp_path)


def is_new(watch, name, minutes_ago, **how):
    received = NOW - timedelta(minutes=minutes_ago)
    return watch.is_new(name, raw_mail(date=received), received, 0, **{"seen": False, "lay_there": True} | how)


def test_a_folder_that_was_not_read_floods_nobody_under_a_new_name():
    watch = Watch()
    watch.follow([], ["Trash/Old"], NOW - timedelta(minutes=2))
    watch.follow(["Made"], ["Made", "Trash/Old"], NOW)
    watch.follow(["Made", "Old"], ["Made", "Old"], NOW)
    assert [is_new(watch, "Made", 1), is_new(watch, "Made", 60), is_new(watch, "Old", 1)] == [True, False, False]


def test_a_fresh_copy_of_old_mail_is_known_by_its_last_servers_stamp():
    raw = raw_mail(headers={"Received": "from a by b; Mon, 1 Sep 2025 10:00:00 +0000"})
    oldest = int((NOW - timedelta(days=14)).timestamp())
    assert not Watch().is_new("Clients", raw, NOW, oldest, seen=False, lay_there=False)


def test_trouble_that_should_pass_is_told_once_and_only_if_it_lasts():
    watch = Watch()
    assert [len(watch.failed("Clients", "cannot", NOW, transient=True)) for _ in range(3)] == [0, 1, 0]
