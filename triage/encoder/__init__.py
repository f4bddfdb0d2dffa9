"""The multilingual sentence encoder, which sorting and memory share. Nothing heavy is loaded until the first text."""

from functools import cache
from pathlib import Path

from triage.encoder.encoder import Encoder, EncoderStatus, cache_folder
from triage.encoder.files import NAME, WIDTH
from triage.settings import Settings

__all__ = ["NAME", "WIDTH", "Encoder", "EncoderStatus", "open_encoder"]


def open_encoder(settings: Settings) -> Encoder | None:
    """This process's one encoder, or None if it is turned off."""
    return None if settings.memory.embedding_model in ("none", "") else _shared(cache_folder())


@cache
def _shared(folder: Path) -> Encoder:
    return Encoder(folder)
