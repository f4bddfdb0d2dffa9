import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore

from memory import MemoryFault, SentMail, Situation
from memory.database import Database
from tests.support.postgres import Postgres

BOB = Situation("bob@example.net", for_prompt=False)
EDITOR = """
import sys, pathlib, memory
from triage import languages
mine = memory.open_memory(sys.argv[1], languages, models_dir=pathlib.Path(), embedding_model=None).account("work")
for number in range(20):
    mine.edit("d-brief", f"Edit {sys.argv[2]} {number}")
"""


def test_simultaneous_first_opens_edits_and_lessons_lose_nothing(opener, database_url, event):
    editors = [subprocess.Popen([sys.executable, "-c", EDITOR, database_url, name]) for name in "ab"]
    with ThreadPoolExecutor(4) as pool:
        memories = list(pool.map(lambda _: opener(database_url).account("work"), range(4)))
        taught = 0
        while taught == 0 or any(editor.poll() is None for editor in editors):
            lesson = event("correction", sender=f"s{taught}@example.org", label_after="ignore", always=True)
            assert sum(pool.map(lambda each, lesson=lesson: len(each.learn(lesson)), memories)) == 1
            taught += 1
    assert [editor.wait() for editor in editors] == [0, 0]
    assert len({each.text for each in memories[0].get("d-brief").revisions}) == 41
    assert len(memories[0].search("Ignore mail from")) == taught


@pytest.mark.parametrize("edits", [1, 40])
def test_a_change_by_another_process_is_seen_at_once(opener, database_url, edits):
    reader, writer = opener(database_url).account("work"), opener(database_url).account("work")
    assert reader.recall([], BOB).rule is None
    rule = writer.add("triage", "Ignore mail from bob@example.net")
    for number in range(edits):
        writer.edit("d-brief", f"Edit {number}")
    assert reader.recall([], BOB).rule.label == "ignore"
    writer.forget(rule.id)
    writer.purge()
    assert reader.preferences(retired=True) == opener(database_url).account("work").preferences(retired=True)
    assert reader.recall([], BOB).rule is None


def test_memory_outlives_a_restart_of_postgres(opener):
    with Postgres() as server:
        memory = opener(server.new_database()).account("work")
        memory.add("calendar", "Meetings last 20 minutes")
        server.stop()
        server.start()
        assert memory.recall([], BOB).meeting_minutes == 20
        server.stop()
        with pytest.raises(MemoryFault, match=r"^the memory's database failed: [^\n]+$"):
            memory.add("calendar", "Meetings last 25 minutes")
        server.start()
        assert memory.add("calendar", "Meetings last 25 minutes")


def test_text_that_postgres_refuses_is_cleaned(opener, database_url, event, clock):
    memory, bad = opener(database_url).account("work"), "a\0b\udc80"
    fields = dict.fromkeys(("id", "sender", "subject", "list_id"), bad)
    correction = event("correction", label_after="ignore").model_copy(update=fields)
    assert memory.learn(correction)[0].after.scope == "list:ab"
    memory.observe_sent([SentMail(bad, clock(), (bad,), (bad,), bad, bad, True)])
    assert '"ab"' in memory.recall(["reply", "triage"], Situation(bad, recipients=(bad,))).text


def test_a_preference_is_one_item_of_langgraphs_store(memory, tmp_path):
    change = memory.add("reply", "No emoji")
    with closing(sqlite3.connect(tmp_path / "memory.sqlite", isolation_level=None)) as connection:
        item = SqliteStore(connection).get(("memory", "work", "reply"), change.id)
    assert [revision["text"] for revision in item.value["revisions"]] == ["No emoji"]


def test_langgraph_and_memory_read_each_others_items(opener, database_url):
    memory = opener(database_url).account("work")
    change = memory.add("reply", "絵文字は使わない")
    sqlite_path = database_url.removeprefix("sqlite:///")
    with (PostgresStore if sqlite_path == database_url else SqliteStore).from_conn_string(sqlite_path) as store:
        item = store.get(("memory", "work", "reply"), change.id)
        store.put(("memory", "home", "reply"), change.id, item.value)
    assert opener(database_url).account("home").get(change.id) == memory.get(change.id)


@pytest.mark.parametrize("pooled", [True, False])
def test_a_transaction_that_fails_leaves_nothing_and_frees_its_lock(database_url, pooled):
    with closing(Database(database_url, pooled=pooled)) as first, closing(Database(database_url)) as second:
        with pytest.raises(MemoryFault, match="nowhere"), first.transaction("work") as connection:
            first.write(connection, {("notes", "lost"): {"n": 1}})
            connection.exec_driver_sql("SELECT * FROM nowhere")
        keys = [str(number) for number in range(1200)]
        with second.transaction("work") as connection:
            second.write(connection, {("notes", key): {"n": key} for key in keys})
        with first.reading() as connection:
            assert first.read(connection, ["notes"], ["lost", *keys]) == [{key: {"n": key} for key in keys}]
