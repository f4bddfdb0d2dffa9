"""Tracing, which only the config can turn on."""

import os
from collections.abc import Callable

from triage.settings.base import SettingsError
from triage.settings.tracing import TracingSettings

EXPORT_SECONDS = 5


def ignore_tracing_variables() -> None:
    """LangChain uploads every prompt if it finds a variable such as LANGSMITH_TRACING, which is not consent."""
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        for name in ("TRACING", "TRACING_V2", "TRACING_MODE", "HANDLER", "OTEL_ENABLED", "OTEL_ONLY", "RUNS_ENDPOINTS"):
            os.environ.pop(f"{prefix}_{name}", None)
    # This one outranks the others, should a .env file bring them back.
    os.environ["LANGSMITH_TRACING_V2"] = "false"


def configure_tracing(settings: TracingSettings) -> Callable[[], None]:
    """Start tracing as configured. The result sends what is left and stops it."""
    ignore_tracing_variables()
    if settings.kind == "langsmith":
        from triage.llm.tracing_langsmith import start_langsmith

        return start_langsmith(settings)
    if settings.kind == "opentelemetry":
        try:
            from triage.llm.tracing_otel import start_opentelemetry
        except ImportError:
            raise SettingsError("tracing: OpenTelemetry is not installed; install ambient-triage[tracing]") from None
        return start_opentelemetry(settings)
    return lambda: None
