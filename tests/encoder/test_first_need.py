"""What the daemon and the commands do about the encoder. All mail is invented."""

import json
import threading
from contextlib import contextmanager

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from tests.support.maildir import deliver, make_maildir
from tests.support.mails import raw_mail
from tests.support.office import write_config
from tests.support.servers import wait_for
from tests.support.web import signed_in, with_token
from triage.cli.fetching import encoder_for
from triage.cli.main import app
from triage.db import tables
from triage.domain import system_clock
from triage.encoder import Encoder
from triage.settings import default_home, load_settings
from triage.worker import fetching, ticks
from triage.worker.daemon import Daemon
from triage.worker.services import open_services


@pytest.fixture
def home():
    default_home().mkdir(mode=0o700)
    write_config(default_home(), memory=None)
    deliver(default_home() / "Mail", raw_mail(date=system_clock()))
    return default_home()


@contextmanager
def running(services):
    daemon = Daemon(services)
    thread = threading.Thread(target=daemon.run)
    thread.start()
    try:
        yield
    finally:
        daemon.stop()
        thread.join()


def decided(services):
    with services.db.read() as connection:
        return connection.scalar(select(tables.mails.c.label))


def rows(*arguments):
    return [json.loads(line) for line in CliRunner().invoke(app, [*arguments, "--json"]).stdout.splitlines()]


def finding(*arguments):
    return next(row for row in rows("doctor", *arguments) if row["check"] == "encoder")


@pytest.mark.parametrize(("status", "state"), [(200, "ready"), (503, "failed")])
def test_a_first_run_starts_work_when_the_first_try_has_ended(hub, home, monkeypatch, status, state):
    hub.status, states = status, []
    dispatch = Daemon._dispatch

    def watched(*arguments, **options):
        states.append(Encoder().is_due())
        dispatch(*arguments, **options)

    monkeypatch.setattr(Daemon, "_dispatch", watched)
    with open_services(load_settings()) as services, running(services):
        wait_for(lambda: decided(services))
        assert (states, services.encoder.status().state) == ([False], state)


@pytest.mark.parametrize("first", [True, False], ids=["first run, out of patience", "later run"])
def test_mail_is_sorted_while_the_download_goes_on(hub, home, monkeypatch, first):
    hub.open.clear()
    with open_services(load_settings()) as services:
        if first:
            monkeypatch.setattr(fetching, "FIRST_RUN_WAITS_SECONDS", 0)
        else:
            ticks.resume(services)
            services.catch_up("work")
        with running(services):
            wait_for(lambda: decided(services) and hub.asked)
            assert services.encoder.status().state == "fetching"
            hub.open.set()
            wait_for(services.encoder.load)


def test_from_cron_only_a_failure_is_printed_and_only_once(hub, home, capsys):
    hub.status = 503
    for _ in range(2):
        assert encoder_for(load_settings(), quiet=True).encode("Hello") is None
    [line] = capsys.readouterr().err.splitlines()
    assert ("503" in line, "signals alone" in line, len(hub.asked)) == (True, True, 1)


def test_in_a_terminal_a_command_shows_its_progress(hub, home, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert encoder_for(load_settings()).load()
    printed = capsys.readouterr()
    assert (printed.out, "Fetching the encoder" in printed.err, "/4.0 MB" in printed.err) == ("", True, True)


def test_turned_off_it_is_never_asked_for(hub, home):
    write_config(home, memory={"embedding_model": "none"})
    assert encoder_for(load_settings()) is None
    assert "signals alone" in finding("--fetch")["detail"]
    assert (rows("status")[0]["encoder"]["state"], hub.asked) == ("off", [])


def test_init_tells_of_the_download_and_starts_none(hub, tmp_path):
    flags = ["--address", "mia@example.org", "--maildir", str(make_maildir(tmp_path / "Mail")), "--no-check"]
    told = CliRunner().invoke(app, ["init", *flags]).stderr
    assert ("Hugging Face" in told, "476 MB" in told, hub.asked) == (True, True, [])


def test_doctor_tells_of_it_and_fetches_when_asked(hub, home):
    assert ("476 MB" in finding()["detail"], hub.asked) == (True, [])
    hub.status = 503
    assert finding("--fetch")["status"] == finding()["status"] == "warning"
    hub.status = 200
    assert finding("--fetch")["status"] == "ok"
    assert rows("status")[0]["encoder"]["state"] == "ready"


def test_every_face_of_status_says_when_the_signals_are_alone(hub, office):
    office.start(memory=None)
    assert "signals alone" in signed_in(office).get("/status").text
    assert "signals alone" in CliRunner().invoke(app, ["status"]).stdout
    assert with_token(office).get("/api/v1/status").json()["encoder"]["state"] == "not fetched"
    Encoder().fetch()
    assert "signals alone" not in signed_in(office).get("/status").text


def test_a_config_that_names_another_model_keeps_it_for_recall(office):
    office.start(memory={"embedding_model": "Xenova/all-MiniLM-L6-v2"})
    assert "Xenova" in office.services.memory.embedding_status().detail
    assert office.services.encoder
