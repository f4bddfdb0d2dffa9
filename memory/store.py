"""The memories of all accounts in one database."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from memory.account import Memory
from memory.database import Database, open_database
from memory.embedding import Embedder, EmbeddingStatus, FastEmbedder
from memory.preference import MemoryFault
from memory.repository import Shelf


def _now() -> datetime:
    return datetime.now(UTC)


class MemoryStore:
    """Safe to use from many threads, and from many processes at once."""

    def __init__(self, database: Database, embedder: Embedder | None, clock: Callable[[], datetime]) -> None:
        self._database = database
        self._embedder = embedder
        self._clock = clock
        self._memories: dict[str, Memory] = {}

    def account(self, name: str) -> Memory:
        if name not in self._memories:
            self._memories.setdefault(name, Memory(self._shelf(name), self._embedder, self._clock))
        return self._memories[name]

    def _shelf(self, name: str) -> Shelf:
        if not re.fullmatch(r"[\w-]+", name):
            raise MemoryFault(f"{name!r} cannot name an account; use letters, digits, - and _")
        return Shelf(self._database, name)

    def embedding_status(self, *, fetch: bool = False) -> EmbeddingStatus:
        """Downloads nothing, unless told to `fetch`."""
        if self._embedder is None:
            return EmbeddingStatus("off", "no embedding model is set; recall goes by scope and recency")
        return self._embedder.status(fetch)

    def close(self) -> None:
        self._database.close()


def open_memory(
    database_url: str, *, models_dir: Path, embedding_model: str | None, clock: Callable[[], datetime] = _now
) -> MemoryStore:
    """`database_url` is `sqlite:///PATH` or `postgresql://...`. An `embedding_model` of None or "none" means none."""
    embedder = FastEmbedder(embedding_model, models_dir) if embedding_model and embedding_model != "none" else None
    return MemoryStore(open_database(database_url), embedder, clock)
