"""Tracing, which only the config can turn on. OpenTelemetry is optional, so it has a module of its own."""

import os
import re
from collections.abc import Callable
from typing import Any

import langsmith

from triage.deadline import deadline
from triage.llm import ignore_tracing_variables
from triage.settings.base import SettingsError
from triage.settings.sections import TracingSettings

EXPORT_SECONDS = 5
_LANGSMITH_URL = "https://api.smith.langchain.com"
_SAFE_METADATA = {"thread_id", "langgraph_node", "langgraph_step", "ls_provider", "ls_model_name", "usage_metadata"}


def configure_tracing(settings: TracingSettings) -> Callable[[], None]:
    """Start tracing as configured. The result sends what is left and stops it."""
    ignore_tracing_variables()
    if settings.kind == "langsmith":
        return _start_langsmith(settings)
    if settings.kind == "opentelemetry":
        try:
            from triage.llm.tracing_otel import start_opentelemetry
        except ImportError:
            raise SettingsError("tracing: OpenTelemetry is not installed; install ambient-triage[tracing]") from None
        return start_opentelemetry(settings)
    return lambda: None


def _start_langsmith(settings: TracingSettings) -> Callable[[], None]:
    key = settings.api_key() or (None if settings.endpoint else os.environ.get("LANGSMITH_API_KEY"))
    if not key and not settings.endpoint:
        raise SettingsError("tracing: LangSmith needs a key; export LANGSMITH_API_KEY, or set tracing.api_key_env")
    kind = _Client if settings.include_text else _TextlessClient
    client = kind(api_url=settings.endpoint or _LANGSMITH_URL, api_key=key or "none", omit_traced_runtime_info=True)
    langsmith.configure(client=client, enabled=True, project_name=settings.project)

    def shutdown() -> None:
        langsmith.configure(client=None, enabled=None, project_name=None)
        client.flush(timeout=EXPORT_SECONDS)

    return shutdown


class _Client(langsmith.Client):
    def request_with_retries(self, *arguments: Any, **options: Any) -> Any:
        with deadline(EXPORT_SECONDS):
            return super().request_with_retries(*arguments, **options)


class _TextlessClient(_Client):
    """`hide_inputs` and `hide_outputs` would leave errors, interrupts and tool schemas, which can all quote mail."""

    def create_run(self, *arguments: Any, **run: Any) -> None:
        super().create_run(*arguments, **_without_text(run))

    def update_run(self, *arguments: Any, **run: Any) -> None:
        super().update_run(*arguments, **_without_text(run))


def _without_text(run: dict[str, Any]) -> dict[str, Any]:
    metadata = (run.get("extra") or {}).get("metadata", {})
    error_class = re.match(r"\w+(?=\()", run.get("error") or "")
    return run | {
        "inputs": {},
        "outputs": {},
        "events": [],
        "serialized": None,
        "attachments": None,
        "error": error_class[0] if error_class else run.get("error") and "error",
        "extra": {"metadata": {key: value for key, value in metadata.items() if key in _SAFE_METADATA}},
    }
