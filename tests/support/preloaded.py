"""What the fork server imports once, so that the processes forked from it need not."""

import gc
import importlib

from tests.benchmarks.meeting_requests import read
from triage.cli.main import COMMANDS, LazyCommands

LIBRARIES = (
    "alembic.command",
    "apprise",
    "genai_prices.data",
    "googleapiclient.discovery",
    "icalendar",
    "imapclient",
    "langchain_openai",
    "langgraph.checkpoint.postgres",
    "langgraph.checkpoint.sqlite",
    "langgraph.store.postgres",
    "langgraph.store.sqlite",
    "openai.resources",
    "recurring_ical_events",
    "pytest",  # which the helpers in tests/support import
    "requests",
    "sqlalchemy.dialects.postgresql.psycopg",
)

for name in (*LIBRARIES, "triage.web.app", "triage.web.server"):
    importlib.import_module(name)
for name in COMMANDS:
    LazyCommands(name="triage").get_command(None, name)
importlib.import_module("tests.faults.tampering")
# A process's first mail compiles the patterns of the languages, which takes a second.
for text in ("Could we meet tomorrow at 10:00?", "Figures"):
    read({"sent": "2026-03-02T09:00:00Z", "zone": "UTC", "subject": "Hello", "text": text})
gc.freeze()  # or a child's first collection copies every page
