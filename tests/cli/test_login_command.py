import os
import subprocess
import sys
from contextlib import closing

from tests.support.google_fake import google_fake
from triage.db.database import Database
from triage.providers.google.access import GoogleAccess
from triage.providers.google.gmail.mailbox import GmailMailbox
from triage.settings import load_settings

COMMAND = [sys.executable, "-m", "triage", "login", "--no-browser"]


def test_a_headless_server_signs_in_by_a_pasted_address(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with google_fake() as google:
        (tmp_path / "triage.toml").write_text(google.toml("work"))
        with subprocess.Popen(COMMAND, env=os.environ | {"TRIAGE_HOME": str(tmp_path)}, **pipes) as login:
            url = next(line for line in login.stderr if line.startswith("http"))
            _, said = login.communicate(google.consent(url.strip()) + "\n", timeout=120)
        assert login.returncode == 0
        assert f"Signed in to Google as {google.address}." in said
        settings = load_settings(tmp_path)
        with closing(Database(settings.database_url)) as db:
            assert google.address in GmailMailbox(GoogleAccess(db, tmp_path, "work", settings.accounts["work"])).check()
