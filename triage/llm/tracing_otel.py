"""OpenTelemetry spans for the graph and its model calls, sent over OTLP/HTTP."""

from collections.abc import Callable, Sequence

from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExportResult
from opentelemetry.trace import Status
from opentelemetry.util.types import Attributes

from triage.deadline import deadline
from triage.llm.tracing import EXPORT_SECONDS
from triage.settings.sections import TracingSettings

# What may stay, so that whatever a later version of the instrumentation adds is dropped.
_SAFE_PREFIXES = (
    "openinference.span.kind",
    "session.id",
    "llm.model_name",
    "llm.provider",
    "llm.system",
    "llm.token_count.",
    "exception.type",
)


def start_opentelemetry(settings: TracingSettings) -> Callable[[], None]:
    key = settings.api_key()
    exporter = _Exporter(
        endpoint=settings.endpoint, headers={"authorization": key} if key else None, timeout=EXPORT_SECONDS
    )
    exporter.include_text = settings.include_text
    # Not the global provider: other libraries' spans stay off.
    provider = TracerProvider(resource=Resource({"service.name": settings.project}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    instrumentor = LangChainInstrumentor()  # type: ignore[no-untyped-call]
    instrumentor.instrument(tracer_provider=provider)

    def shutdown() -> None:
        instrumentor.uninstrument()
        provider.shutdown()

    return shutdown


class _Exporter(OTLPSpanExporter):
    include_text = False

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        with deadline(EXPORT_SECONDS):
            return super().export(spans if self.include_text else [_without_text(span) for span in spans])


def _without_text(span: ReadableSpan) -> ReadableSpan:
    """The instrumentation's own switches would leave exception messages and interrupt payloads."""
    return ReadableSpan(
        name=span.name,
        context=span.context,
        parent=span.parent,
        resource=span.resource,
        kind=span.kind,
        instrumentation_scope=span.instrumentation_scope,
        start_time=span.start_time,
        end_time=span.end_time,
        status=Status(span.status.status_code),
        attributes=_safe(span.attributes),
        events=[Event(event.name, _safe(event.attributes), event.timestamp) for event in span.events],
    )


def _safe(attributes: Attributes) -> Attributes:
    return {key: value for key, value in (attributes or {}).items() if key.startswith(_SAFE_PREFIXES)}
