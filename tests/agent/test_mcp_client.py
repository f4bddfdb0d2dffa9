import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.drip import dripping
from tests.support.servers import free_port
from triage.context.mcp_client import McpServer, ToolServerError
from triage.deadline import deadline
from triage.domain import Unclear
from triage.settings.sections import ToolServer

SHOP = str(Path(__file__).parents[1] / "support/mcp_shop.py")


def refund(order=7, **settings):
    return McpServer("shop", ToolServer(allow=("refund",), **settings)).call("refund", {"order": order})


def test_a_server_that_cannot_be_started_or_reached_was_not_called():
    for settings in ({"command": ("false",), "timeout_seconds": 2}, {"url": f"http://127.0.0.1:{free_port()}/mcp"}):
        with pytest.raises(ToolServerError) as caught:
            refund(**settings)
        assert caught.value.temporary


def test_a_server_that_drips_its_greeting_was_not_called_and_an_outer_deadline_counts():
    with dripping() as server, pytest.raises(ToolServerError, match="did not answer") as caught, deadline(0.5):
        refund(url=server.url, timeout_seconds=120)
    assert caught.value.temporary
    assert "120" not in str(caught.value)


def test_a_missing_secret_or_library_is_not_temporary(monkeypatch):
    settings = {"url": f"http://127.0.0.1:{free_port()}/mcp", "token_env": "TRIAGE_TEST_UNSET"}
    with pytest.raises(ToolServerError, match="TRIAGE_TEST_UNSET") as secret:
        refund(**settings)
    monkeypatch.setitem(sys.modules, "langchain_mcp_adapters.sessions", None)
    with pytest.raises(ToolServerError, match="not installed") as library:
        refund(**settings)
    assert not secret.value.temporary and not library.value.temporary


def test_a_server_that_dies_during_the_call_leaves_it_unclear(tmp_path):
    with pytest.raises(Unclear):
        refund(66, command=(sys.executable, SHOP, str(tmp_path / "calls")), timeout_seconds=120)
    assert (tmp_path / "calls").read_text() == "refund 66\n"


class Stalling(BaseHTTPRequestHandler):
    """Answers the methods in `server.results`, and drips for any other, as for the end of the session."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "id" in request and request["method"] not in self.server.results:
            return self.do_DELETE()
        self.begin(200 if "id" in request else 202)
        answer = {"jsonrpc": "2.0", "id": request.get("id"), "result": self.server.results.get(request["method"])}
        return self.wfile.write(json.dumps(answer).encode())

    def do_DELETE(self):
        self.server.stalled.append(self.command)
        self.begin(200)
        while not self.server.stopping.wait(0.02):
            self.wfile.write(b"\n")

    def begin(self, status):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("mcp-session-id", "1")
        self.end_headers()


@pytest.fixture
def stalling(monkeypatch):
    monkeypatch.setattr("triage.context.mcp_client._CLOSING_SECONDS", 0.3)
    with ThreadingHTTPServer(("127.0.0.1", 0), Stalling) as server:
        greeting = {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
        server.results, server.stalled, server.stopping = {"initialize": greeting}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/mcp"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.stopping.set()
        server.shutdown()


def test_a_call_whose_answer_drips_is_unclear_even_if_closing_drips_too(stalling):
    with pytest.raises(Unclear, match="did not answer"):
        refund(url=stalling.url, timeout_seconds=2)
    assert stalling.stalled == ["POST", "DELETE"]


def test_a_result_stands_when_closing_the_session_drips(stalling):
    stalling.results |= {"tools/call": {"content": [{"type": "text", "text": "Done."}]}, "tools/list": {"tools": []}}
    assert refund(url=stalling.url, timeout_seconds=2) == "Done."
    assert stalling.stalled == ["DELETE"]
