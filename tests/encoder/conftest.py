"""A hub on loopback, which publishes a one-layer model of random weights in the real one's format."""

import hashlib
import io
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import sentencepiece

from triage.encoder import WIDTH, files


def _tokeniser():
    model = io.BytesIO()
    text = iter(["the quick brown fox jumps over the lazy dog"])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=text, model_writer=model, model_type="char", vocab_size=30, minloglevel=2
    )
    return model.getvalue()


def _weights():
    tables = {"word": 32, "position": files.MOST_TOKENS, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in tables.items()}
    dense = ["self.query", "self.key", "self.value", "output.dense"]
    for name in [*(f"attention.{it}" for it in dense), "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{name}.bias": (WIDTH,)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    chance, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        values = chance.normal(size=shape).astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    head = json.dumps(header).encode()
    return len(head).to_bytes(8, "little") + head + data


@pytest.fixture(scope="session")
def published():
    return {files.TOKENISER: _tokeniser(), files.WEIGHTS: _weights()}


class Hub(ThreadingHTTPServer):
    def __init__(self, published):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = dict(published)
        self.asked = []  # each file's name, and the byte to start at
        self.status, self.cut_at, self.honours_range = 200, None, True
        self.open = threading.Event()  # requests wait for it
        self.open.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        hub.asked.append((name, start))
        hub.open.wait(60)
        start *= hub.honours_range
        with suppress(ConnectionError):
            self.send_response(206 if start else hub.status)
            self.send_header("Content-Length", str(len(hub.files[name]) - start))
            self.end_headers()
            self.wfile.write(hub.files[name][start : hub.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(published, monkeypatch):
    pinned = {name: files.Contents(len(it), hashlib.sha256(it).hexdigest()) for name, it in published.items()}
    monkeypatch.setattr(files, "PUBLISHED", pinned)
    monkeypatch.setattr(files, "ROOM_NEEDED", 10**7)
    with Hub(published) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.open.set()
        server.shutdown()
