"""What every Mailbox does with folders. Subclass `FoldersContract` as `TestX`, with the `rig` of mailbox.py, for which
any other place is the name of a folder or label, with "/" between its parts. The rig also has:

    rig.reopen(folders=[...])           with that `folders` setting
    rig.rename(old, new)                a folder
    rig.as_first_release(cursor)        the cursor without what the first release did not write
"""

from tests.contract.mailbox import Reader, ago, caught_up, mid, names, put
from triage.mail.mailbox import Folder


def new(mails):
    """The folder of each mail that is new, by the mail's name."""
    return {names([mail])[0]: mail.folder_name for mail in mails if not mail.existing}


class FoldersContract:
    def test_mail_that_a_rule_files_is_new_comes_once_and_can_be_fetched(self, rig):
        put(rig, "Clients", "before", ago(hours=1))
        reader = caught_up(rig)
        raw = put(rig, "Clients", "filed")
        put(rig, "Lists/Büro 会議", "first-in-its-folder")
        put(rig, "inbox", "plain")
        mails = reader.sync()
        assert new(mails) == {"plain": "", "filed": "Clients", "first-in-its-folder": "Lists/Büro 会議"}
        [filed] = [mail for mail in mails if mail.folder_name == "Clients"]
        assert (filed.folder, rig.reopen().fetch(filed.key)) == (Folder.ARCHIVE, raw)
        assert not rig.is_read(mid("filed"))
        assert reader.step().mails == []

    def test_a_rule_may_file_into_the_archive(self, rig):
        reader = caught_up(rig)
        put(rig, "archive", "archived")
        assert list(new(reader.sync())) == ["archived"]

    def test_filed_mail_survives_downtime_a_lost_batch_and_a_wrong_date(self, rig):
        put(rig, "Clients", "before", ago(hours=1))
        reader = caught_up(rig)
        put(rig, "Clients", "meanwhile", date=ago(days=900))
        reader.mailbox = rig.reopen()
        assert names(reader.mailbox.changes(reader.cursor, reader.since, reader.unknown).mails) == ["meanwhile"]
        assert new(reader.sync()) == {"meanwhile": "Clients"}

    def test_what_lay_in_folders_at_the_first_sync_is_history(self, rig):
        for name, age in [("recent", ago(seconds=2)), ("old", ago(days=40)), ("ancient", ago(days=400))]:
            put(rig, "Clients", name, age)
        reader = caught_up(rig)
        reader.history()
        assert (sorted(names(reader.stored.values())), new(reader.stored.values())) == (["old", "recent"], {})

    def test_an_upgrade_makes_nothing_in_folders_new_and_loses_nothing_in_the_inbox(self, rig):
        reader = Reader(rig.reopen(folders=[]))
        reader.sync()
        put(rig, "Clients", "lay-there")
        put(rig, "inbox", "meanwhile")
        reader.mailbox, reader.cursor = rig.reopen(), rig.as_first_release(reader.cursor)
        mails = reader.sync()
        assert (sorted(names(mails)), new(mails)) == (["lay-there", "meanwhile"], {"meanwhile": ""})
        put(rig, "Clients", "later")
        assert new(reader.sync()) == {"later": "Clients"}

    def test_a_folder_that_is_made_with_old_mail_or_renamed_brings_nothing_new(self, rig):
        put(rig, "Clients", "before", ago(hours=1))
        reader = caught_up(rig)
        put(rig, "Imported", "imported", ago(days=30))
        rig.rename("Clients", "Customers")
        assert new(reader.sync()) == {}
        put(rig, "Customers", "later")
        assert new(reader.sync()) == {"later": "Customers"}

    def test_the_setting_narrows_the_folders_and_widening_it_brings_nothing_new(self, rig):
        reader = Reader(rig.reopen(folders=["lists", "!Lists/Noisy"]))
        reader.sync()
        for place in ("Lists/Dev", "Lists/Noisy", "Clients", "inbox"):
            put(rig, place, place.replace("/", "-"))
        assert sorted(names(reader.sync() + reader.history())) == ["Lists-Dev", "inbox"]
        put(rig, "Clients", "just-before")
        reader.mailbox = rig.reopen()
        assert new(reader.sync()) == {}
        put(rig, "Clients", "later")
        assert new(reader.sync()) == {"later": "Clients"}

    def test_a_name_that_matches_no_folder_is_warned_of(self, rig):
        put(rig, "Clients", "mail")
        assert rig.mailbox.folder_warnings() == []
        [warning] = rig.reopen(folders=["INBOX", "cli*", "!Cleints"]).folder_warnings()
        assert "'!Cleints' matches no folder" in warning and "Clients" in warning

    def test_mail_that_the_owner_read_and_moved_before_a_poll_comes_but_is_not_new(self, rig):
        put(rig, "Clients", "before", ago(hours=1))
        reader = caught_up(rig)
        for name, place in [("filed", "Clients"), ("archived", "archive")]:
            put(rig, "inbox", name)
            rig.mark_read(mid(name))
            rig.move(mid(name), place)
        mails = reader.sync()
        assert (sorted(names(mails)), new(mails)) == (["archived", "filed"], {})

    def test_old_mail_that_the_owner_moves_is_not_new(self, rig):
        for place in ("inbox", "Clients"):
            put(rig, place, f"in-{place}", ago(days=40))
        reader = caught_up(rig)
        rig.move(mid("in-inbox"), "Clients")
        rig.move(mid("in-Clients"), "archive")
        assert new(reader.sync()) == {}

    def test_triages_own_labels_and_another_accounts_spam_are_no_source(self, rig):
        reader = caught_up(rig)
        for place in ("Old/Spam", "Old/Drafts"):
            put(rig, place, place.replace("/", "-"))
        assert reader.sync() == []
        put(rig, "Triage/Notify", "labelled")
        assert new(reader.sync()) == {}
