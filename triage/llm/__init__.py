"""Calls to language models: providers, repair, retries, usage and budget."""

import os


def ignore_tracing_variables() -> None:
    """LangChain uploads every prompt if it finds a variable such as LANGSMITH_TRACING, which is not consent."""
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        for name in ("TRACING", "TRACING_V2", "TRACING_MODE", "HANDLER", "OTEL_ENABLED", "OTEL_ONLY", "RUNS_ENDPOINTS"):
            os.environ.pop(f"{prefix}_{name}", None)
    # This one outranks the others, should a .env file bring them back.
    os.environ["LANGSMITH_TRACING_V2"] = "false"


# On import, so that no way of reaching a model or the graph can forget it.
ignore_tracing_variables()
