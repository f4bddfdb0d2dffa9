"""Tracing is global to a process, so each case runs this file as a program against a loopback collector."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.support.drip import dripping
from triage.llm import tracing
from triage.llm.tracing import configure_tracing
from triage.settings.base import SettingsError
from triage.settings.sections import TracingSettings

PLACES = ["PRIVATE-" + place for place in ("state", "prompt", "answer", "schema", "interrupt", "error", "config")]


def run_graph(settings):
    from langchain_core.messages import HumanMessage
    from langchain_core.tracers.langchain import wait_for_all_tracers
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import StateGraph
    from langgraph.types import Command, interrupt

    from tests.support.scripted import scripted_models

    def plan_reply(state):
        model = scripted_models([{"body": "PRIVATE-answer"}]).get("reply")
        return model.json([HumanMessage("PRIVATE-prompt")], {"type": "object", "description": "PRIVATE-schema"})

    def review(state):
        interrupt("PRIVATE-interrupt")
        raise ValueError("PRIVATE-error")

    shutdown = configure_tracing(TracingSettings(**settings)) if settings else wait_for_all_tracers
    graph = StateGraph(dict).add_sequence([plan_reply, review]).set_entry_point("plan_reply").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "m1"}, "metadata": {"subject": "PRIVATE-config"}}
    graph.invoke({"mail": "PRIVATE-state"}, config)
    with contextlib.suppress(ValueError):
        graph.invoke(Command(resume="yes"), config)
    shutdown()


class Collect(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received += f"{self.path} {self.headers} {body.decode('latin-1')}"
        self.send_response(200)
        self.send_header("content-length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_GET = do_PATCH = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collect) as server:
        server.received = ""
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def traced(settings, **environment):
    command = [sys.executable, "-m", "tests.llm.test_tracing", json.dumps(settings)]
    subprocess.run(command, env=os.environ | environment, cwd=Path(__file__).parents[2], check=True, timeout=120)


def test_variables_in_the_environment_turn_nothing_on(collector):
    switches = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]
    addresses = ["LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"]
    environment = dict.fromkeys([*switches, "LANGSMITH_OTEL_ENABLED"], "true") | dict.fromkeys(addresses, collector.url)
    traced(None, LANGSMITH_API_KEY="key", OTEL_TRACES_EXPORTER="otlp", **environment)
    assert collector.received == ""


@pytest.mark.parametrize(("kind", "tokens"), [("opentelemetry", "llm.token_count"), ("langsmith", "input_tokens")])
def test_traces_hold_steps_and_token_counts_but_no_text(collector, kind, tokens):
    traced({"kind": kind, "endpoint": collector.url, "api_key_env": "TRACE_KEY"}, TRACE_KEY="the-trace-key")
    expected = ["plan_reply", "ScriptedModel", "ValueError", tokens, "the-trace-key"]
    assert [word for word in expected + PLACES if word in collector.received] == expected


@pytest.mark.parametrize("kind", ["opentelemetry", "langsmith"])
def test_traces_hold_text_when_asked(collector, kind):
    traced({"kind": kind, "endpoint": collector.url, "include_text": True}, LANGSMITH_API_KEY="the-usual-key")
    assert [word for word in [*PLACES, "the-usual-key"] if word in collector.received] == PLACES


@pytest.mark.parametrize("kind", ["opentelemetry", "langsmith"])
def test_a_dripping_collector_is_hung_up_on_and_the_process_ends(kind):
    with dripping() as server:
        traced({"kind": kind, "endpoint": server.url}, TRIAGE_TEST_EXPORT_SECONDS="0.3")
        assert server.hung_up.wait(30)


def test_what_is_missing_is_named(monkeypatch):
    with pytest.raises(ValidationError, match="add the collector"):
        TracingSettings(kind="opentelemetry")
    with pytest.raises(SettingsError, match="LANGSMITH_API_KEY"):
        configure_tracing(TracingSettings(kind="langsmith"))
    monkeypatch.setitem(sys.modules, "triage.llm.tracing_otel", None)
    with pytest.raises(SettingsError, match=r"ambient-triage\[tracing\]"):
        configure_tracing(TracingSettings(kind="opentelemetry", endpoint="http://127.0.0.1:4318/v1/traces"))


if __name__ == "__main__":
    tracing.EXPORT_SECONDS = float(os.environ.get("TRIAGE_TEST_EXPORT_SECONDS", tracing.EXPORT_SECONDS))
    run_graph(json.loads(sys.argv[1]))
