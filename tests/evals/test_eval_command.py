import json
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tests.support.model_server import ModelServer
from tests.support.office import model_that
from triage.approvals import corrections
from triage.cli.main import app
from triage.domain import Label, TriageError
from triage.evals.suite.models import chosen_models
from triage.evals.suite.sets import read_set
from triage.settings.model import ModelSettings

MAIL = {"from": "Ann Lee <ann@example.org>", "subject": "Figures", "body": "Could you send me the figures?"}
CASE = {"id": "figures", "mail": MAIL, "expect": {"label": "respond"}}
DRAFTED = CASE | {"expect": {"label": "respond", "tools": {"calls": ["write_email"]}}}
LESSON = {"id": "lesson", "mail": MAIL, "feedback": {"action": "feedback", "text": "Always sign off with Cheers"}}
LESSON["expect"] = {"changes": [{"kind": "reply"}]}


def triage(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def write_set(tmp_path):
    def write(*cases):
        (tmp_path / "set.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
        return tmp_path / "set.jsonl"

    return write


def meeting(**args):
    return {"expect": {"tools": {"calls": [{"tool": "schedule_meeting", "args": args}]}}}


def with_model(script, *arguments):
    with ModelServer(script) as server:
        return triage(*arguments, "--model", "openai:gpt-4.1-mini", "--base-url", f"{server.url}/v1")


def test_with_no_model_it_runs_what_it_can_and_says_what_it_left_out():
    result = triage("--limit", 3, "--json")
    run = json.loads(result.stdout)
    assert (set(run["scores"]), len(run["results"]), run["cost"]["calls"]) == ({"labels", "learning"}, 3, 0)
    assert "Left out the level tools" in result.stderr
    assert "Left out the level drafts" in result.stderr
    with pytest.raises(TriageError, match="the level drafts cannot be run"):
        triage("--level", "drafts")


def test_a_worse_run_is_under_the_threshold_and_shows_as_a_regression(write_set, tmp_path):
    cases, good, bad = write_set(DRAFTED), tmp_path / "good.json", tmp_path / "bad.json"
    reply = [("write_email", {"body": "Here."})]
    assert with_model(model_that(reply), cases, "--threshold", 1, "--output", good).exit_code == 0
    worse = with_model(model_that(reply, label="notify"), cases, "--threshold", 0.5, "--output", bad)
    assert worse.exit_code == 3
    assert "under the threshold of 0.5: labels 0/1" in worse.stderr

    found = json.loads(triage("compare", good, bad, "--json").stdout)
    assert [(each["id"], each["level"]) for each in found["regressions"]] == [("figures", "labels")]
    assert found["after"]["cost"]["dollars"] > 0
    assert found["after"]["models"]["classify"] == "openai:gpt-4.1-mini"
    assert found["after"]["versions"] == found["before"]["versions"]
    assert "Improvements: 1" in triage("compare", bad, good).stdout


def test_an_edited_case_is_not_compared(write_set, tmp_path):
    triage(write_set(CASE, LESSON), "--output", tmp_path / "a.json")
    triage(write_set(CASE | {"expect": {"label": "ignore"}}, LESSON), "--output", tmp_path / "b.json")
    found = json.loads(triage("compare", tmp_path / "a.json", tmp_path / "b.json", "--json").stdout)
    assert (found["regressions"], found["not_compared"]) == ([], ["figures"])
    with pytest.raises(TriageError, match="is not a run"):
        triage("compare", tmp_path / "a.json", tmp_path / "set.jsonl")


def test_a_run_sends_nothing_and_leaves_the_owners_database_as_it_was(office, write_set, monkeypatch):
    def dump():
        with closing(sqlite3.connect(office.home / "triage.sqlite")) as database:
            return list(database.iterdump())

    office.start()
    monkeypatch.setenv("TRIAGE_DATABASE", office.services.settings.database_url)
    before = dump()
    result = with_model(model_that([("write_email", {"body": "Here."})]), write_set(DRAFTED, LESSON), "--threshold", 1)
    assert result.exit_code == 0
    assert (dump(), office.sent) == (before, [])
    [saved] = (office.home / "evals").iterdir()
    assert saved.stat().st_mode & 0o077 == 0


def test_corrections_are_exported_as_a_private_set_that_runs(office, tmp_path):
    office.start()
    with pytest.raises(TriageError, match="no corrections"):
        triage("export", tmp_path / "mine.jsonl")
    first = office.receive(sender='"Lee, Ann" <ann@example.org>')
    office.reply_elsewhere(first)
    headers = {"List-Id": "<team.example.org>"}
    second = office.receive(body="お疲れさまです。", in_reply_to=first.message.message_id, headers=headers)
    corrections.correct(office.approvals, second.id, Label.IGNORE)

    assert "holds your mail" in triage("export", tmp_path / "mine.jsonl").stderr
    assert (tmp_path / "mine.jsonl").stat().st_mode & 0o077 == 0
    [case] = read_set(tmp_path / "mine.jsonl")
    assert (case.expect.label, case.mail.body, case.owner.address) == ("ignore", "お疲れさまです。", "me@example.org")
    assert [letter.sender for letter in case.thread] == ['"Lee, Ann" <ann@example.org>', "me"]
    assert case.mail.headers["list-id"] == "<team.example.org>"
    assert json.loads(triage(tmp_path / "mine.jsonl", "--json").stdout)["scores"]["labels"]["cases"] == 1
    with pytest.raises(TriageError, match="exists already"):
        triage("export", tmp_path / "mine.jsonl")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"expect": {"label": "reply"}}, "expect.label: it should be 'ignore', 'notify' or 'respond'"),
        ({"expect": {"lable": "notify"}}, "expect.lable: there is no such field"),
        ({"expect": {}}, "expect: it is empty"),
        ({"expect": {"changes": []}}, "feedback and expect.changes go together"),
        ({"expect": {"tools": {"calls": ["send"]}}}, "expect.tools.calls.0: there is no tool 'send'"),
        (meeting(minutes="45"), "expect.tools.calls.0: args.minutes should be a whole number"),
        (meeting(start="2026-03-04 14:00"), "expect.tools.calls.0: args.start should be like"),
        ({"mail": {"body": ""}}, "mail.from: it is missing"),
        ({"mail": MAIL | {"from": "Ann"}}, "mail.from: write an address"),
        ({"mail": MAIL | {"date": "03/02/2026"}}, "mail.date: '03/02/2026' is not a time"),
        ({"mail": MAIL | {"subject": "a\nBcc: b"}}, "mail: Subject cannot be a header"),
        ({"busy": [["2026-03-03T10:00", "2026-03-03T09:00"]]}, "busy: each time"),
        ({"owner": {"timezone": "Mars"}}, "owner.timezone: 'Mars' is not a time zone"),
        ({"id": "figures"}, "id: 'figures' is already used on line 1"),
    ],
)
def test_a_bad_case_is_refused_with_its_line_and_field(write_set, wrong, message):
    with pytest.raises(TriageError) as refusal:
        read_set(write_set(CASE, CASE | {"id": "second"} | wrong))
    assert f"line 2: {message}" in str(refusal.value)


def test_a_set_saved_on_windows_reads_the_same(write_set):
    path = write_set(CASE, LESSON)
    clean = read_set(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_set(path) == clean


def test_the_configured_key_does_not_go_to_another_server_and_the_configured_judge_stays():
    configured = ModelSettings(name="openai:gpt-4.1-mini", api_key_env="MY_KEY", judge="anthropic:claude-haiku-4-5")
    chosen = chosen_models(configured, "openai:local", "http://127.0.0.1:8080/v1", None, None)
    assert (chosen.for_task("reply").name, chosen.for_task("reply").api_key_env) == ("openai:local", None)
    assert chosen.for_task("judge") == configured.for_task("judge")
