"""What the fork server imports once, so that the processes forked from it need not."""

import gc
import importlib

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
gc.freeze()  # or a child's first collection copies every page
