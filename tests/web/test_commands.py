"""The commands that serve and that give access, as real processes."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from tests.support.command import ForkedTriage
from tests.support.maildir import deliver
from tests.support.mails import raw_mail
from tests.support.office import write_config
from tests.support.servers import wait_for
from triage.domain import system_clock

TRIAGE = [sys.executable, "-m", "triage"]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    write_config(tmp_path / "home")
    return tmp_path / "home"


def triage(*arguments):
    return ForkedTriage(os.environ["TRIAGE_HOME"])(*arguments, check=False)


@contextmanager
def running(*arguments):
    """Stopped with SIGTERM, which must be a clean exit."""
    with subprocess.Popen([*TRIAGE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
            process.terminate()
            log = process.communicate(timeout=60)[1]
            assert process.returncode == 0, log
            assert not any(word in log for word in ("key=", "Traceback", '"error"'))
        finally:
            process.kill()


def test_run_prints_a_link_that_signs_in_to_new_mail(home):
    deliver(home / "Mail", raw_mail(date=system_clock()), received=system_clock())
    with httpx.Client(timeout=60) as browser, running("run", "--port", "0") as daemon:
        link = browser.get(daemon.stdout.readline().strip()).url
        [card] = wait_for(lambda: browser.get(link.join("/api/v1/cards")).json())
        assert card["subject"] == "The budget"
        assert triage("link").stdout.startswith(str(link.join("/sign-in?key=")))


def test_a_token_works_with_the_web_alone_until_it_is_revoked(home):
    made = json.loads(triage("token", "create", "laptop", "--account", "work", "--json").stdout)
    with running("web", "--port", "0") as web, httpx.Client(timeout=60) as browser:
        status = browser.get(web.stdout.readline().strip()).url.join("/api/v1/status")
        listed = triage("token", "list", "--json").stdout
        assert [json.loads(line)["kind"] for line in listed.splitlines()] == ["token", "link", "session"]
        assert made["token"] not in listed

        def statuses():
            return browser.get(status).status_code, httpx.get(status, headers={"x-api-key": made["token"]}).status_code

        assert statuses() == (200, 200)
        triage("token", "revoke", "--sessions")
        assert statuses() == (401, 200)
        triage("token", "revoke", made["id"])
        assert statuses() == (401, 401)


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        write_config(home, web={"port": port})
        refused = triage("run", "--port", str(port))
        assert refused.stderr == f"triage: port {port} is taken; choose another with --port\n"
        assert (refused.returncode, refused.stdout) == (1, "")
        with running("run") as second:
            assert "carries on as a worker" in second.stderr.readline()
            wait_for(lambda: json.loads(triage("status", "--json").stdout)["synced_at"], pause=0.3)


def test_a_worker_with_a_port_becomes_ready(home):
    with running("worker", "--port", "0") as worker:
        url = worker.stderr.readline().split()[-1]
        wait_for(lambda: httpx.get(f"{url}/readyz", timeout=60).status_code == 200, pause=0.2)


def test_the_web_process_loads_neither_the_graph_nor_the_queue():
    code = "import sys, triage.cli.web; print(*{'dbos', 'langgraph.graph', 'apprise'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
