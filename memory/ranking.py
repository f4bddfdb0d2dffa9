"""Ordering texts by their likeness to a mail, with each text's vector computed once and stored."""

import base64
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from memory.embedding import Embedder
from memory.preference import digest, one_line
from memory.repository import Session, Shelf

if TYPE_CHECKING:
    from memory.embedding import Vector

_QUERY_LIMIT = 300
_NEW_PER_RECALL = 32


class Ranker:
    def __init__(self, shelf: Shelf, embedder: Embedder | None) -> None:
        self._shelf = shelf
        self._embedder = embedder
        self._vectors: dict[str, Vector] = {}
        self._query = lru_cache(maxsize=16)(self._embed_query)

    def order(self, texts: Sequence[str], query: str) -> Sequence[int]:
        """Positions in `texts`, the most similar first. Without a model or a query, the order given."""
        query = one_line(query[: _QUERY_LIMIT * 4])[:_QUERY_LIMIT]
        if not query or self._embedder is None or self._embedder.embed([]) is None:
            return range(len(texts))
        import numpy as np

        self.prepare(texts, _NEW_PER_RECALL)
        wanted, vectors = self._query(query), self._vectors
        unknown = np.zeros_like(wanted)
        likeness = np.einsum("ij,j->i", np.array([vectors.get(text, unknown) for text in texts]), wanted)
        return [int(position) for position in np.argsort(-likeness, kind="stable")]

    def _embed_query(self, query: str) -> "Vector":
        vectors = self._embedder and self._embedder.embed([query])
        assert vectors, "a model that has loaded stays loaded"
        return vectors[0]

    def prepare(self, texts: Sequence[str], most: int | None = None) -> None:
        """Load the stored vectors of `texts`, and compute up to `most` of the others."""
        missing = {self._key(text): text for text in texts if text not in self._vectors}
        if not missing or self._embedder is None:
            return
        import numpy as np

        with self._shelf.reading() as session:
            for key, item in session.get("vectors", list(missing)).items():
                self._vectors[missing.pop(key)] = np.frombuffer(base64.b64decode(item["vector"]), "<f2").astype("f4")
        keys = list(missing)[:most]
        if keys and (vectors := self._embedder.embed([missing[key] for key in keys])):
            with self._shelf.writing() as session:
                for key, vector in zip(keys, vectors, strict=True):
                    stored = vector.astype("<f2")
                    self._vectors[missing[key]] = stored.astype("f4")
                    session.put("vectors", key, {"vector": base64.b64encode(stored.tobytes()).decode()})

    def keep_only(self, session: Session, texts: Collection[str]) -> None:
        for key in session.get("vectors").keys() - map(self._key, texts):
            session.put("vectors", key, None)
        self._vectors = {}

    def _key(self, text: str) -> str:
        return digest(f"{self._embedder and self._embedder.name}\n{text}")
