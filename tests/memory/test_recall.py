import select
import socket
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from memory import KINDS, Situation, embedding, open_memory
from memory.recall import PROMPT_LIMIT
from tests.support.servers import missing
from triage import languages

MODEL = "Xenova/all-MiniLM-L6-v2"
MODELS = Path(__file__).parents[2] / ".tools" / "models"


def crowd(memory, count=60):
    tables = (
        f'[[preference]]\nkind = "background"\ntext = "Shelf {n} holds the files of year {n}"\n' for n in range(count)
    )
    memory.import_("".join(tables), merge=True)


@pytest.mark.parametrize("kind", KINDS)
def test_the_defaults_are_terse(recall, kind):
    assert len(recall(kind).text) < 300


def test_a_step_gets_its_kinds_in_scope_with_the_stable_part_first(memory, recall):
    memory.add("reply", "Be formal", scope="example.net")
    memory.add("reply", "Use puns", scope="ann@example.org")
    memory.add("background", "I run a bakery")
    assert recall("reply").text == recall("reply", sender="cy@example.com").text + "\n- Be formal"
    assert recall("reply", for_prompt=False).text == ""


def test_the_most_specific_scope_decides(memory, recall):
    for scope, label in (("example.net", "ignore"), ("list:dev.example.net", "notify"), ("bob@example.net", "respond")):
        memory.add("triage", "A rule", scope=scope, value=f"rule={label}")
    assert recall(list_id="dev.example.net").rule.label == "respond"
    assert recall(sender="cy@example.net", list_id="dev.example.net").rule.label == "notify"
    assert recall(sender="cy@example.net").rule.label == "ignore"


def test_without_a_model_a_crowded_memory_gives_scope_pins_and_the_newest(memory, recall, clock):
    memory.add("background", "Bob is my landlord", scope="bob@example.net")
    memory.add("background", "I am vegetarian", pinned=True)
    memory.add("background", "This is an old fact that nothing in particular protects")
    clock.advance(days=1)
    crowd(memory, 500)
    clock.advance(days=1)
    memory.add("background", "I have moved")
    text = recall(*KINDS, text="Hello").text
    assert len(text) <= PROMPT_LIMIT
    assert all(part in text for part in ("landlord", "vegetarian", "moved"))
    assert "old fact" not in text


def test_the_embedder_is_touched_only_when_not_everything_fits(opener, embedder, clock):
    memory = opener(embedder=embedder).account("work")
    memory.add("background", "My dog is called Biscuit and he needs a walk at noon")
    situation = Situation("bob@example.net", text="how is your dog")
    memory.recall(KINDS, situation)
    memory.tidy()
    clock.advance(days=1)
    crowd(memory)
    memory.recall(KINDS, Situation("bob@example.net", text="how is your dog", for_prompt=False))
    assert embedder.calls == []
    memory.tidy()
    embedder.calls.clear()
    assert "Biscuit" in opener(embedder=embedder).account("work").recall(["background"], situation).text
    assert [text for call in embedder.calls for text in call] == ["how is your dog"]


def test_another_models_vectors_are_remade_and_never_mixed_in(opener, embedder):
    crowd(memory := opener(embedder=embedder).account("work"))
    memory.tidy()
    first = sorted(text for call in embedder.calls for text in call)
    embedder.calls.clear()
    embedder.name = "another"
    opener(embedder=embedder).account("work").tidy()
    assert sorted(text for call in embedder.calls for text in call) == first != []


def test_of_a_few_past_decisions_the_most_similar_are_shown(opener, embedder, event):
    memory = opener(embedder=embedder).account("work")
    for number, subject in enumerate(["Parcel delayed", "Choir practice", "Tax return", "Garden party"]):
        memory.learn(event("correction", sender=f"s{number}@example.org", label_after="notify", subject=subject))
    assert "Parcel delayed" in memory.recall(["triage"], Situation("bob@example.net", text="Parcel delayed")).text


def test_a_correction_of_withheld_mail_is_no_example(memory, event, recall):
    memory.learn(event("correction", sender="lab+7@ärzte.example", label_after="notify", subject="Lab results"))
    assert "Lab results" in recall("triage", withholds="ann@example.org".__eq__).text
    assert "Lab results" not in recall("triage", withholds="lab+7@ärzte.example".__eq__).text


def test_a_failed_fetch_is_tried_once_and_reported(tmp_path, monkeypatch):
    attempts = []

    def fail(*arguments):
        attempts.append(arguments)
        raise ValueError("no route\nto the hub")

    monkeypatch.setattr(embedding, "_load_model", fail)
    for _ in range(2):
        store = open_memory(
            f"sqlite:///{tmp_path / 'db'}", languages, models_dir=tmp_path / "models", embedding_model=MODEL
        )
        crowd(store.account("work"))
        for _ in range(3):
            assert "Shelf" in store.account("work").recall(KINDS, Situation("bob@example.net", text="Hello")).text
        status = store.embedding_status()
        store.close()
    assert len(attempts) == 1
    assert status.state == "failed"
    assert "no route to the hub" in status.detail


def test_the_real_model_finds_a_preference_by_meaning_without_the_network(tmp_path, clock, monkeypatch):
    store = open_memory(
        f"sqlite:///{tmp_path / 'db'}", languages, models_dir=MODELS, embedding_model=MODEL, clock=clock
    )
    if store.embedding_status().state != "ready":
        missing(f"{MODEL} in {MODELS}")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a fetched model needs no network"))
    assert store.embedding_status(fetch=True).state == "ready"
    memory = store.account("work")
    memory.add("background", "I do not eat meat or fish, and I am allergic to peanuts")
    clock.advance(days=1)
    crowd(memory)
    memory.tidy()
    assert (
        "peanuts"
        in memory.recall(["background"], Situation("a@example.net", text="Any dietary needs for dinner?")).text
    )
    assert "peanuts" not in memory.recall(["background"], Situation("a@example.net", text="Where is the archive?")).text
    store.close()


@pytest.mark.parametrize("drips", [False, True], ids=["hangs", "drips"])
def test_a_download_from_a_stalled_hub_holds_no_recall_and_ends_at_its_deadline(tmp_path, monkeypatch, drips):
    asked, hung_up = threading.Event(), threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.set()
            with suppress(ConnectionError):
                if drips:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
                while not select.select([self.connection], [], [], 0.1)[0]:
                    self.wfile.write(b" " * drips)
            hung_up.set()

    monkeypatch.setattr(embedding, "_WAIT_SECONDS", 0)
    monkeypatch.setattr(embedding, "_DOWNLOAD_SECONDS", 3)
    url = f"sqlite:///{tmp_path / 'db'}"
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub,
        closing(open_memory(url, languages, models_dir=tmp_path / "models", embedding_model=MODEL)) as store,
    ):
        threading.Thread(target=hub.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        crowd(store.account("work"))
        assert "Shelf" in store.account("work").recall(KINDS, Situation("bob@example.net", text="Hello")).text
        assert store.embedding_status().state == "not fetched"
        status = store.embedding_status(fetch=True)
        hub.shutdown()
    assert asked.is_set()
    assert hung_up.wait(30)
    assert status.state == "failed"
    assert "took more than 3 seconds" in status.detail
