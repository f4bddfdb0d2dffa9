import itertools
import zlib

import numpy as np
import pytest

from memory import Event, MemoryStore, Situation, open_memory
from memory.database import Database
from triage import languages


@pytest.fixture
def opener(tmp_path, clock):
    """Opens a store as another process would, with its own connections and caches."""
    stores = []

    def open_(url=f"sqlite:///{tmp_path / 'memory.sqlite'}", embedder=None):
        if embedder:
            stores.append(MemoryStore(Database(url), languages, embedder, clock))
        else:
            stores.append(
                open_memory(url, languages, models_dir=tmp_path / "models", embedding_model=None, clock=clock)
            )
        return stores[-1]

    yield open_
    for store in stores:
        store.close()


@pytest.fixture
def memory(opener):
    return opener().account("work")


@pytest.fixture
def event(clock):
    """Makes events a minute apart, about invented mail from Ann."""
    numbers = itertools.count()

    def make(kind, **fields):
        clock.advance(minutes=1)
        usual = {"sender": "ann@example.org", "sender_name": "Ann Park", "owner_name": "Sam Lee", "at": clock()}
        return Event(**{"id": f"e{next(numbers)}", "kind": kind, **usual, **fields})

    return make


@pytest.fixture
def recall(memory):
    def ask(*kinds, sender="bob@example.net", **fields):
        return memory.recall(kinds, Situation(sender, **fields))

    return ask


class WordEmbedder:
    """Texts are alike when they share words."""

    name = "words"

    def __init__(self):
        self.calls = []

    def embed(self, texts):
        self.calls.append(list(texts))
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().split():
                vector[zlib.crc32(word.encode()) % 256] += 1
        return [vector / np.linalg.norm(vector) for vector in vectors]


@pytest.fixture
def embedder():
    return WordEmbedder()
