"""What the `memory` commands share: the account's memory, and printing its changes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import typer

from memory import Change, Memory, MemoryFault, Revision, open_memory
from triage import languages
from triage.cli.output import command_group, show, show_json, show_table
from triage.domain import TriageError
from triage.encoder.embedder import embedder_for
from triage.settings import load_settings

_WRAPPED_ROWS = 100

app = command_group("Read and change what Triage has learned.")


@contextmanager
def faults_as_errors() -> Iterator[None]:
    try:
        yield
    except MemoryFault as fault:
        raise TriageError(str(fault)) from fault


@contextmanager
def opened(account: str | None) -> Iterator[Memory]:
    settings = load_settings()
    name, model = settings.account_name(account), settings.memory.embedding_model
    with faults_as_errors():
        store = open_memory(
            settings.database_url,
            languages,
            models_dir=settings.home / "models",
            embedding_model=model,
            embedder=embedder_for(settings),
            pooled=False,
        )
        with closing(store):
            yield store.account(name)


def _complete(ctx: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    with suppress(Exception), opened(ctx.params.get("account")) as memory:  # never into a shell's prompt
        known = memory.preferences(retired=True)
        return [(each.id, each.current.text[:60]) for each in known if each.id.startswith(incomplete)]
    return []


ID = typer.Argument(metavar="ID", help="A preference's id, or its start.", autocompletion=_complete)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Wrapping cells takes about a millisecond a row, so a long or piped table is only aligned."""
    rows = list(rows)
    if sys.stdout.isatty() and len(rows) <= _WRAPPED_ROWS:
        show_table(headings, rows)
        return
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    show("\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in (headings, *rows)))


def show_changes(changes: Sequence[Change], as_json: bool) -> None:
    for change in changes:
        if as_json:
            before = change.before and row(change.id, change.kind, change.before)
            show_json(row(change.id, change.kind, change.after) | {"before": before})
        else:
            show("\n".join([f"{change.id} {change.kind}: {change.after.action}", *difference(change)]))


def row(identifier: str, kind: str, revision: Revision) -> dict[str, Any]:
    fields = revision.model_dump(mode="json")
    return {"id": identifier, "kind": kind, "revision": fields.pop("number"), **fields}


def difference(change: Change) -> list[str]:
    old, new = (each.summary if each and each.active else "" for each in (change.before, change.after))
    if old == new:
        return [f"  {new}"] if new else []
    return [f"{sign} {line}" for sign, line in (("-", old), ("+", new)) if line]
