"""Running the converted model."""

import os
import weakref
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from triage.encoder.files import GRAPH, MOST_TOKENS, TOKENISER, WIDTH, WORD_TYPE, WORDS

_MOST_CHARACTERS = 32 * MOST_TOKENS
_START, _END, _UNKNOWN = 0, 2, 3


class Model:
    """Safe to use from several threads. Each call computes on the thread that makes it."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # so there is no pool to spin
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they keep memory for every length of text
        options.log_severity_level = 4  # errors are raised
        self._session = onnxruntime.InferenceSession(str(folder / GRAPH), options, ["CPUExecutionProvider"])
        self._tokeniser = SentencePieceProcessor(model_file=str(folder / TOKENISER))
        # Read by row. Mapped, most of the table would in time count as this process's memory.
        self._words = os.open(folder / WORDS, os.O_RDONLY)
        weakref.finalize(self, os.close, self._words)

    def tokens(self, text: str) -> list[int]:
        pieces = self._tokeniser.encode(text[:_MOST_CHARACTERS].encode(errors="replace"))[: MOST_TOKENS - 2]
        # XLM-R's vocabulary is SentencePiece's moved up by one, but for the unknown piece.
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]

    def encode(self, text: str) -> NDArray[np.float32]:
        """One text at a time, since quantising makes a vector depend on the rest of its batch."""
        size = WIDTH * np.dtype(WORD_TYPE).itemsize
        rows = b"".join(os.pread(self._words, size, token * size) for token in self.tokens(text))
        words = np.frombuffer(rows, WORD_TYPE).astype(np.float32).reshape(1, -1, WIDTH)
        [[hidden]] = self._session.run(None, {"words": words})
        mean: NDArray[np.float32] = hidden.mean(axis=0)
        return mean / np.linalg.norm(mean)
