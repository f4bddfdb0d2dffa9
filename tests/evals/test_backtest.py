import json
import lzma
import mailbox
import random
import sys
import tempfile
from datetime import timedelta

import pytest

from tests.support.mails import DATE, OWNER, raw_mail
from tests.support.sorting import BULK, ME
from tests.support.traffic import traffic, write_mbox
from triage.classify.score import starting_weights
from triage.domain import system_clock
from triage.evals.backtest import fit
from triage.evals.backtest.replay import SourceMail, from_mailbox, from_path, replay
from triage.evals.backtest.report import render, summarise
from triage.mail.parse import parse
from triage.providers.maildir import MaildirSettings
from triage.providers.maildir.mailbox import MaildirMailbox
from triage.settings.sections import ClassifySettings

SETTINGS = ClassifySettings()
START = starting_weights(SETTINGS)
RAWS = list(traffic(400))


def run_backtest(mails, owner, start, settings, model=None):
    return summarise(replay(mails, owner, start, settings), owner, settings, model)


def found(raws):
    return [SourceMail(parse(raw)) for raw in raws]


def rows(mails):
    return [mail.row for mail in replay(mails, ME, START, SETTINGS)]


@pytest.fixture(scope="module")
def whole():
    return rows(found(RAWS))


@pytest.mark.parametrize("cut", [1, 130, 200, 333])
def test_cutting_off_later_mail_changes_no_earlier_row(whole, cut):
    first = rows(found(RAWS[:cut]))
    assert first
    assert first == whole[: len(first)]


def test_the_replay_adapts_to_the_owner():
    *_, last = replay(found(RAWS), ME, START, SETTINGS)
    assert last.case.score != pytest.approx(START.score(last.case.features))


def test_the_order_in_the_file_does_not_matter(whole, tmp_path):
    shuffled = random.Random(0).sample(RAWS, len(RAWS))
    assert rows(from_path(write_mbox(tmp_path / "all.mbox", shuffled))) == whole


def test_a_maildir_gives_the_same_rows_as_files_and_as_an_account(whole, tmp_path):
    inbox = mailbox.Maildir(tmp_path / "Mail")
    sent = inbox.add_folder("Sent")
    for raw in RAWS[:60]:
        (sent if parse(raw).sender_email == OWNER else inbox).add(raw)
    as_files = rows(from_path(tmp_path / "Mail"))
    assert as_files == whole[: len(inbox)]

    live = MaildirMailbox(MaildirSettings(kind="maildir", path=tmp_path / "Mail"))
    now = system_clock()
    as_account = rows(from_mailbox(live, now - timedelta(days=36500), now))
    assert sorted(row["message_id"] for row in as_account) == sorted(row["message_id"] for row in as_files)


def test_takeouts_spam_trash_and_drafts_are_left_out_and_its_sent_mail_counts(tmp_path):
    labels = ["Spam", "Trash,Opened", "Drafts", "迷惑メール", "Inbox,Spam reports"]
    raws = [raw_mail(subject=label, headers={"X-Gmail-Labels": label}) for label in labels]
    reply = {"to": "ada@example.com", "subject": "Re: Inbox,Spam reports", "date": DATE + timedelta(hours=1)}
    raws.append(raw_mail(sender="old-alias@example.org", headers={"X-Gmail-Labels": "Sent"}, **reply))
    assert run_backtest(from_path(write_mbox(tmp_path / "all.mbox", raws)), ME, START, SETTINGS).total == (1, 1)


def test_odd_mail_gets_a_row_too():
    twice = raw_mail()
    raws = [raw_mail(date=None), raw_mail(message_id=None), raw_mail(sender=None), twice, twice, b"\xff\x00"]
    assert len(rows(found(raws))) == len(raws)


def test_the_report_names_answered_mail_that_would_have_been_ignored():
    subject = "<script>steal()</script>"
    later = DATE + timedelta(hours=1)
    raws = [
        raw_mail(sender="shop@example.net", subject=subject, body="Lamps.", headers=BULK, message_id="<1@example.net>"),
        raw_mail(),
        raw_mail(sender=OWNER, to="shop@example.net", in_reply_to="<1@example.net>", date=later),
    ]
    report = run_backtest(found(raws), ME, START, SETTINGS, model="anthropic:claude-haiku-4-5")
    assert report.labels == {"ignore": (1, 1), "notify": (0, 0), "respond": (1, 0)}
    assert [mail.subject for mail in report.missed] == [subject]
    assert (report.auc, report.calls) == (0, 2)
    assert 0 < report.dollars < 0.01
    assert subject in render(report, "txt")
    page = render(report, "html")
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_each_alternative_is_what_a_replay_with_that_setting_gives():
    mails = found(RAWS[:150])
    report = run_backtest(mails, ME, START, SETTINGS)
    tried = {row.value: row.share for row in report.alternatives if row.setting == "respond_above"}
    assert tried[0.5] == run_backtest(mails, ME, START, ClassifySettings(respond_above=0.5)).labels["respond"]
    assert tried[SETTINGS.respond_above] == report.labels["respond"] != tried[0.5]
    assert report.calls < report.total.mails


@pytest.mark.parametrize(("raws", "words"), [([], "no received mail"), ([raw_mail()], "Without your sent mail")])
def test_a_report_says_when_there_is_little_to_go_on(raws, words):
    report = run_backtest(found(raws), ME, START, SETTINGS)
    assert words in " ".join(render(report, "txt").split())
    assert words in render(report, "html")


def test_the_fitting_script_learns_from_all_but_the_mailbox_left_out(tmp_path, monkeypatch):
    raws = RAWS[:150]
    for name, word in (("asks", "?"), ("tells", "FYI")):
        answered = {mail.message.message_id: word in mail.message.text for mail in found(raws)}
        truth = {"name": "", "me": [OWNER], "answered": answered}
        (tmp_path / f"{name}.truth.json").write_text(json.dumps(truth))
        (tmp_path / f"{name}.mbox.xz").write_bytes(lzma.compress(write_mbox(tmp_path / "plain", raws).read_bytes()))
    closed = {}
    for name in ("asks", "tells"):
        monkeypatch.setattr(sys, "argv", ["fit", str(tmp_path), str(tmp_path / "out.json"), "--without", name])
        fit.main()
        closed[name] = starting_weights(SETTINGS, tmp_path / "out.json").weights["closed"]
    assert closed["asks"] > 0 > closed["tells"]


def test_a_replay_has_no_file_with_a_name_even_while_it_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [list(tmp_path.iterdir()) for _ in replay(found([raw_mail()]), ME, START, SETTINGS)] == [[]]


def test_an_absence_notice_of_the_owners_is_no_answer():
    away = {"sender": OWNER, "to": "ada@example.com", "headers": {"Auto-Submitted": "auto-replied"}}
    raws = [raw_mail(), raw_mail(subject="Re: The budget", date=DATE + timedelta(hours=1), **away)]
    assert run_backtest(found(raws), ME, START, SETTINGS).total == (1, 0)
