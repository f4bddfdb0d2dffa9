"""The files that are downloaded, those that are kept, and whether they are whole."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from triage.settings.sections import ENCODER_MODEL

NAME = ENCODER_MODEL
EDITION = "encoder-1"  # names the folder and stored vectors, so it changes with anything that changes a vector
WIDTH = 384
MOST_TOKENS = 128

WEIGHTS, TOKENISER = "model.safetensors", "sentencepiece.bpe.model"
GRAPH, WORDS = "graph.onnx", "words.f16"
WORD_TYPE = "<f2"
_MANIFEST = "manifest.json"


class Contents(NamedTuple):
    size: int
    sha256: str


# Pinned, because the classifier's head is fitted to these very weights.
PUBLISHED = {
    TOKENISER: Contents(5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
    WEIGHTS: Contents(470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
}
SIZES = "a download of 476 MB that takes 220 MB on disk"
ROOM_NEEDED = 750 * 10**6  # for both at once, and some to spare


def scratch_of(folder: Path) -> Path:
    """Where the folder is put together."""
    return folder.with_suffix(".part")


def contents(path: Path) -> Contents:
    with path.open("rb") as file:
        return Contents(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


def write_manifest(folder: Path) -> None:
    (folder / _MANIFEST).write_text(json.dumps({name: contents(folder / name) for name in (TOKENISER, GRAPH, WORDS)}))
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())


def is_whole(folder: Path, *, thorough: bool = False) -> bool:
    """By the files' sizes or, if `thorough`, by every byte."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        expected = {folder / name: Contents(*manifest[name]) for name in (TOKENISER, GRAPH, WORDS)}
        return all(
            contents(path) == it if thorough else path.stat().st_size == it.size for path, it in expected.items()
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False


def mark_damaged(folder: Path) -> None:
    (folder / _MANIFEST).unlink(missing_ok=True)
