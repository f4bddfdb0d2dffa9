"""Makes a home and a backup on each database with the checkout on PYTHONPATH, for test_upgrade.py. See README.md.

The home is what a killed daemon leaves. Each mail is invented, and its subject says what it stands for.
"""

import getpass
import inspect
import json
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import tarfile
import tempfile
import threading
import zipfile
from datetime import timedelta
from pathlib import Path

import tomlkit
from triage.approvals.edits import Changes

from memory import Event
from tests.support.clock import FakeClock
from tests.support.mails import OWNER
from tests.support.office import Office, model_that
from tests.support.postgres import Postgres
from tests.support.servers import wait_for
from tests.support.web import new_token
from triage.approvals import follow_ups
from triage.db import jobs, outbox, secrets
from triage.domain import Upload
from triage.upkeep.backups import back_up
from triage.worker import queue, ticks
from triage.worker.daemon import Daemon

SHOP = Path(inspect.getfile(Office)).with_name("mcp_shop.py")
CLASH = ("20260306T150000Z", "20260306T160000Z")
ORDERS = {"Waiting": 1, "Undoable": 2, "Ready": 3, "Claimed": 4}
ACTIONS = ("email", "meeting", "tool")
DONE = ("done", {})


def start(office, script, *, busy=(), shop=False):
    tools = {"shop": {"command": [sys.executable, str(SHOP), str(office.home / "calls")], "allow": ["refund"]}}
    office.start(script, busy=busy, undo_seconds=10, slots=6, tools=tools if shop else None)


def receive(office, subject, *turn, **fields):
    """The card of a new mail for which the model makes these calls. With none, it is a notice."""
    start(office, model_that([*turn, DONE], label="respond" if turn else "notify"), shop=subject.endswith("tool"))
    address = subject.lower().replace(" ", ".") + "@example.com"
    fields = {"sender": address, "message_id": f"<{address}>", "body": "Could you help? (Invented.)"} | fields
    mail = office.receive(subject=subject, **fields)
    [card] = [card for card in office.cards if card.mail_id == mail.id]
    return card


def reply(subject):
    return "write_email", {"body": f"The reply to {subject}."}


def meeting(subject, start):
    return "schedule_meeting", {"title": subject, "start": start, "minutes": 45}


def fill(office):
    cards = {}

    def add(subject, *turn, **fields):
        cards[subject] = receive(office, subject, *turn, **fields)

    for state, number in ORDERS.items():
        if state in ("Waiting", "Undoable"):
            add(f"{state} notice")
            add(f"{state} question", ("question", {"text": "Which figures?"}))
        add(f"{state} email", reply(f"{state} email"))
        # The reply behind a meeting is only in the checkpoint.
        subject = f"{state} meeting"
        add(subject, meeting(subject, f"2026-03-05T1{number}:00"), reply(subject))
        add(f"{state} tool", ("shop__refund", {"order": number}))
    add("Clashing meeting", meeting("Clashing meeting", "2026-03-06T15:00"))
    for subject in ("Failed email", "Postponed email", "Snoozed email", "Parked email"):
        add(subject, reply(subject))
    add("Newer email", reply("Newer email"), in_reply_to="<parked.email@example.com>")

    start(office, model_that(), busy=[CLASH])
    office.smtp.refuse_recipients = {
        "failed.email@example.com": "550 no such user",
        "postponed.email@example.com": "451 try later",
    }
    for subject in ("Clashing meeting", "Failed email", "Postponed email"):
        office.verdict("accept", card=cards[subject])
    office.approvals.snooze(cards["Snoozed email"].id, office.clock() + timedelta(days=1))

    start(office, None, busy=[CLASH])
    question = "Hi Cy,\n\nCould you send me the plan? (Invented.)\n\nBest,\nMia"
    asked = office.deliver(".Sent", sender=OWNER, to="cy@example.com", subject="Nudged question", body=question)
    office.work()
    follow_ups.nudge_now(office.approvals, asked)
    office.work()

    preference = office.memory.add("background", "I run the Lisbon office.")
    office.memory.edit(preference.id, "I run the Porto office.")
    office.memory.add("triage", "Ignore mail from pest@example.com")
    office.memory.learn(
        Event(id="1", kind="feedback", at=office.clock(), words="Always leave 5 minutes between meetings")
    )
    with office.db.write() as connection:
        secrets.put(connection, office.home, "work", "example", "an invented secret")
    return cards


class Stop(BaseException):
    pass


def stop_in_the_outbox(office, cards):
    """Runs the daemon until each Ready action is about to be claimed, and each Claimed one about to be recorded."""
    stops = {cards[f"Ready {kind}"].id: "claimed" for kind in ACTIONS}
    stops |= {cards[f"Claimed {kind}"].id: "done" for kind in ACTIONS}
    stopped, move, attempt = [], outbox.move, queue.attempt

    def move_or_stop(connection, card_id, old, new, **values):
        if stops.get(card_id) == new:
            raise Stop
        return move(connection, card_id, old, new, **values)

    def attempt_or_hang(services, job):
        try:
            attempt(services, job)
        except Stop:
            stopped.append(job)
            threading.Event().wait()

    outbox.move, queue.attempt = move_or_stop, attempt_or_hang
    start(office, model_that(), busy=[CLASH], shop=True)
    for card_id in stops:
        office.approvals.accept(card_id)
    office.clock.advance(seconds=11)
    threading.Thread(target=Daemon(office.services).run, daemon=True).start()
    wait_for(lambda: len(stopped) == len(stops), 300, "a stopped job in every slot")

    def sync_is_queued():
        with office.db.read() as connection:
            return any(job.kind == "sync" for job in jobs.queued(connection))

    office.deliver(sender="unread@example.com", subject="Unread notice", body="The lift is mended. (Invented.)")
    ticks.poll(office.services)
    wait_for(sync_is_queued, 60, "a job that waits for a slot")


def give_undoable_verdicts(office, cards):
    approvals, email = office.approvals, cards["Undoable email"].id
    upload = approvals.attach(email, Upload(name="a.txt", content_type="text/plain", content=b"Invented."))
    approvals.edit(email, Changes(body="The edited reply.", uploads=[upload]))
    for kind in ("meeting", "tool"):
        approvals.accept(cards[f"Undoable {kind}"].id)
    for kind in ("notice", "question"):
        approvals.feedback(cards[f"Undoable {kind}"].id, "Tell them that it is in hand")


def live_and_die(folder, database_url):
    office = Office(folder / "home", database_url, FakeClock()).__enter__()
    cards = fill(office)
    stop_in_the_outbox(office, cards)
    give_undoable_verdicts(office, cards)
    facts = {
        "now": office.clock().isoformat(),
        "token": new_token(office),
        "sent": sorted(mail["Subject"] for mail in office.sent),
        "cards": {subject: card.id for subject, card in cards.items()},
    }
    (folder / "facts.json").write_text(json.dumps(facts, indent=1))
    back_up(office.services.settings, folder / "backup", office.clock)
    os._exit(0)


def pack(folder, archive):
    config = tomlkit.parse((folder / "home" / "triage.toml").read_text())
    config["tools"]["shop"]["command"] = ["python", "mcp_shop.py", "calls"]
    if "database" in config:
        config["database"] = "postgresql://triage@localhost/triage"
    (folder / "home" / "triage.toml").write_text(tomlkit.dumps(config))

    with zipfile.ZipFile(folder / "backup") as backup:
        contents = {name: backup.read(name) for name in backup.namelist()}
    contents |= {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "backup"}
    private = (folder, SHOP.parents[2], sys.prefix, f"{getpass.getuser()}@", socket.gethostname())
    for name, content in contents.items():
        for word in private:
            assert not re.search(rb"(?<!\w)%b(?!\w)" % re.escape(str(word).encode()), content), f"{name} holds {word}"

    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(folder.iterdir()):
            tar.add(path, path.name, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))


def make(archive, postgres=None):
    url = postgres and postgres.new_database()
    with tempfile.TemporaryDirectory() as name:
        child = multiprocessing.Process(target=live_and_die, args=(Path(name), url))
        child.start()
        child.join()
        assert child.exitcode == 0
        if postgres:
            dump = [postgres.programs / "pg_dump", "--no-owner", "--no-privileges", "--inserts", url]
            text = subprocess.run(dump, check=True, capture_output=True, encoding="utf-8").stdout
            # Without psql's own commands, so that the driver can load it.
            (Path(name) / "postgres.sql").write_text(re.sub(r"(?m)^\\(un)?restrict .*", "", text), encoding="utf-8")
        pack(Path(name), archive)


if __name__ == "__main__":
    make(Path(sys.argv[1]) / "sqlite.tar.xz")
    with Postgres() as server:
        make(Path(sys.argv[1]) / "postgres.tar.xz", server)
