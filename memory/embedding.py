"""Ranking texts by their similarity to a mail, with an embedding model that is downloaded on first use."""

import base64
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from memory.preference import digest, one_line
from memory.repository import Repository, Session

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

log = logging.getLogger(__name__)

_QUANTISED_MINILM = "Xenova/all-MiniLM-L6-v2"
_WAIT_SECONDS = 5
_DOWNLOAD_SECONDS = 300
_RETRY_SECONDS = 3600
_QUERY_LIMIT = 300
_NEW_PER_RECALL = 32
_FALLBACK = "recall goes by scope and recency"


@dataclass(frozen=True)
class EmbeddingStatus:
    state: Literal["off", "not fetched", "ready", "failed"]
    detail: str


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> "list[Vector] | None":
        """Unit vectors, or None while the model is unavailable."""

    def status(self, fetch: bool) -> EmbeddingStatus: ...


class FastEmbedder:
    """Loads in a thread of its own, so that a slow or failing download holds up mail once, and briefly."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._folder = folder
        self._failure = folder / "last-failure.txt"  # a file, so that other processes and `doctor` know
        self._model: Any = None
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._started = 0.0

    def embed(self, texts: Sequence[str]) -> "list[Vector] | None":
        if self._model is None and (loader := self._start(retry=False)):
            loader.join(max(0, self._started + _WAIT_SECONDS - time.monotonic()))
        if self._model is None:
            return None
        import numpy as np

        # One at a time: a quantised model's vector depends on the rest of its batch.
        vectors = [np.asarray(vector, np.float32) for vector in self._model.embed(list(texts), batch_size=1)]
        return [vector / np.linalg.norm(vector) for vector in vectors]

    def status(self, fetch: bool) -> EmbeddingStatus:
        if self._model is None and fetch and (loader := self._start(retry=True)):
            loader.join()
        if self._model is None and (cause := self._last_failure()):
            return EmbeddingStatus("failed", f"{self.name} could not be loaded ({cause}); {_FALLBACK}")
        if self._model is not None or self._on_disk():
            return EmbeddingStatus("ready", f"{self.name} ranks preferences")
        return EmbeddingStatus("not fetched", f"{self.name} is fetched on first need; until then {_FALLBACK}")

    def _on_disk(self) -> bool:
        short = self.name.rpartition("/")[2].lower()
        return any(short in str(path.relative_to(self._folder)).lower() for path in self._folder.rglob("*.onnx"))

    def _last_failure(self) -> str:
        try:
            name, _, cause = self._failure.read_text(encoding="utf-8").partition("\n")
        except OSError:
            return ""
        return cause if name == self.name else ""

    def _start(self, retry: bool) -> threading.Thread | None:
        with self._lock:
            if self._model is not None or (self._loader and self._loader.is_alive()):
                return self._loader
            tried_here = self._loader and time.monotonic() - self._started < _RETRY_SECONDS
            failed_lately = self._last_failure() and abs(time.time() - self._failure.stat().st_mtime) < _RETRY_SECONDS
            if not retry and (tried_here or failed_lately):
                return None
            self._started = time.monotonic()
            self._loader = threading.Thread(target=self._load, name="embedding-model", daemon=True)
            self._loader.start()
            return self._loader

    def _load(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._model = _load_model(self.name, self._folder)
            self._failure.unlink(missing_ok=True)
        except Exception as error:  # the download and the runtime raise many kinds
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            log.warning("the embedding model %s could not be loaded (%s); %s", self.name, cause, _FALLBACK)
            if os.access(self._folder, os.W_OK):
                self._failure.write_text(f"{self.name}\n{cause}", encoding="utf-8")


def _load_model(name: str, folder: Path) -> Any:
    """The hub's client has no deadline and its threads cannot be stopped, so a child process downloads."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    if any(folder.rglob("*.onnx")):
        with suppress(Exception):  # another model's files, or damaged ones
            return _open_model(name, folder, download=False)
    program = "import sys, memory.embedding; memory.embedding._download(*sys.argv[1:])"
    command = [sys.executable, "-P", "-c", program, name, str(folder), str(_DOWNLOAD_SECONDS)]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if child.returncode == -signal.SIGALRM:
        raise TimeoutError(f"the download took more than {_DOWNLOAD_SECONDS} seconds")
    if child.returncode:
        raise OSError(child.stderr.strip().rpartition("\n")[2] or f"the download ended with status {child.returncode}")
    return _open_model(name, folder, download=False)


def _download(name: str, folder: str, seconds: str) -> None:
    import fastembed  # noqa: F401

    signal.alarm(int(seconds))  # ends this process, even if its parent has gone
    _open_model(name, Path(folder), download=True)


def _open_model(name: str, folder: Path, *, download: bool) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if name == _QUANTISED_MINILM and all(known["model"] != name for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384, model_file="onnx/model_quantized.onnx"
        )
    return TextEmbedding(name, cache_dir=str(folder), threads=1, local_files_only=not download)


class Ranker:
    """Each text's vector is computed once, and stored."""

    def __init__(self, repository: Repository, embedder: Embedder | None) -> None:
        self._repository = repository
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
        similarity = np.einsum("ij,j->i", np.array([vectors.get(text, unknown) for text in texts]), wanted)
        return [int(position) for position in np.argsort(-similarity, kind="stable")]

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

        with self._repository.reading() as session:
            for key, item in session.get("vectors", list(missing)).items():
                self._vectors[missing.pop(key)] = np.frombuffer(base64.b64decode(item["vector"]), "<f2").astype("f4")
        keys = list(missing)[:most]
        if keys and (vectors := self._embedder.embed([missing[key] for key in keys])):
            with self._repository.writing() as session:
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
