"""The encoder as memory's embedding model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memory.embedding import Embedder, EmbeddingStatus
from triage.encoder import NAME, Encoder, shared_encoder
from triage.settings import Settings

if TYPE_CHECKING:
    from memory.embedding import Vector


def embedder_for(settings: Settings) -> Embedder | None:
    """None if the setting names another model, which memory loads itself, or no model."""
    return _Embedder(shared_encoder()) if settings.memory.embedding_model == NAME else None


class _Embedder:
    def __init__(self, encoder: Encoder) -> None:
        self.name = encoder.name
        self._encoder = encoder

    def embed(self, texts: Sequence[str]) -> "list[Vector] | None":
        if not self._encoder.load():
            return None
        return [vector for vector in map(self._encoder.encode, texts) if vector is not None]

    def status(self, fetch: bool) -> EmbeddingStatus:
        """Never fetches: the encoder has its own ways for that."""
        if self._encoder.status().state == "ready":
            return EmbeddingStatus("ready", "the encoder ranks preferences")
        return EmbeddingStatus("not fetched", "recall goes by scope and recency until the encoder is there")
