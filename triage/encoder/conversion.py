"""Turning the published weights into an ONNX graph and a word table, without PyTorch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from triage.encoder.files import GRAPH, MOST_TOKENS, WIDTH, WORD_TYPE, WORDS

_HEADS = 12
_EPSILON = 1e-12
_FUSED = "com.microsoft"  # onnxruntime's own operators

Array = NDArray[Any]


def convert(safetensors: Path, folder: Path) -> None:
    weights = _Weights(safetensors)
    with (folder / WORDS).open("wb") as table:
        for part in weights.parts("embeddings.word_embeddings.weight"):
            table.write(part.astype(WORD_TYPE).tobytes())
    (folder / GRAPH).write_bytes(_Bert(weights).serialise())


class _Weights:
    """A safetensors file of float32. Its own library maps the file, which would make all of it resident."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self.header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    def __getitem__(self, name: str) -> Array:
        return np.concatenate(list(self.parts(name))).reshape(self.header[name]["shape"])

    def parts(self, name: str, size: int = 1 << 22) -> Iterator[Array]:
        begin, end = self.header[name]["data_offsets"]
        for at in range(begin, end, size):
            yield np.fromfile(self._path, "<f4", min(size, end - at) // 4, offset=self._start + at)


class _Bert:
    """From one text's word vectors, [1, tokens, width], to its last hidden states."""

    def __init__(self, weights: _Weights) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialise(self) -> bytes:
        hidden = self._embeddings("words")
        for layer in range(sum(name.endswith("query.weight") for name in self._weights.header)):
            hidden = self._layer(hidden, f"encoder.layer.{layer}")
        shape: list[int | str] = [1, "tokens", WIDTH]
        first, last = (helper.make_tensor_value_info(it, TensorProto.FLOAT, shape) for it in ("words", hidden))
        graph = helper.make_graph(self._nodes, "encoder", [first], [last], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _embeddings(self, words: str) -> str:
        positions = self._weights["embeddings.position_embeddings.weight"][:MOST_TOKENS]
        positions += self._weights["embeddings.token_type_embeddings.weight"][0]
        length = self._node("Shape", words, start=1, end=2)
        used = self._node("Slice", positions[None], np.array([0]), length, np.array([1]))
        return self._add_and_normalise(words, used, "embeddings")

    def _layer(self, hidden: str, name: str) -> str:
        parts = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=_HEADS)
        output = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(output, hidden, f"{name}.attention.output")
        wide = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._add_and_normalise(self._dense(wide, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, source: str, name: str) -> str:
        """With a scale for each channel. The weights keep to 7 bits, or sums would saturate on x86 without VNNI."""
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        scales = np.abs(matrix).max(axis=0) / 63
        whole = np.round(matrix / scales).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", source, whole, scales, "", bias, domain=_FUSED)

    def _add_and_normalise(self, source: str, skip: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return self._node("SkipLayerNormalization", source, skip, gain, bias, domain=_FUSED, epsilon=_EPSILON)

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Adds a step, whose inputs are the names of earlier results, or constants. Returns its result's name."""
        names = [it if isinstance(it, str) else self._constant(it) for it in inputs]
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
