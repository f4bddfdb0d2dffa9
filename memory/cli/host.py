"""What the commands need from the application, and the options and printing that they share."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from memory.preference import EVERYONE, Change, Revision
from memory.store import Memory

Account = Annotated[str | None, typer.Option("--account", help="The account, where there are several.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
_WRAPPED_ROWS = 100


@dataclass(frozen=True)
class Host:
    memory: Callable[[str | None], AbstractContextManager[Memory]]
    show: Callable[[str], None]
    tell: Callable[[str], None]
    show_json: Callable[[dict[str, Any]], None]
    show_table: Callable[[Sequence[str], Iterable[Sequence[str]]], None]

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """Wrapping cells takes about a millisecond a row, so a long or piped table is only aligned."""
        rows = list(rows)
        if sys.stdout.isatty() and len(rows) <= _WRAPPED_ROWS:
            self.show_table(headings, rows)
            return
        widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
        self.show("\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in (headings, *rows)))

    def id_argument(self) -> Any:
        def complete(ctx: typer.Context, incomplete: str) -> list[tuple[str, str]]:
            with suppress(Exception), self.memory(ctx.params.get("account")) as memory:  # never into a shell's prompt
                known = memory.preferences(retired=True)
                return [(each.id, each.current.text[:60]) for each in known if each.id.startswith(incomplete)]
            return []

        return typer.Argument(metavar="ID", help="A preference's id, or its start.", autocompletion=complete)

    def show_changes(self, changes: Sequence[Change], as_json: bool) -> None:
        for change in changes:
            if as_json:
                before = change.before and row(change.id, change.kind, change.before)
                self.show_json(row(change.id, change.kind, change.after) | {"before": before})
            else:
                self.show("\n".join([f"{change.id} {change.kind}: {change.after.action}", *difference(change)]))


def row(identifier: str, kind: str, revision: Revision) -> dict[str, Any]:
    fields = revision.model_dump(mode="json")
    return {"id": identifier, "kind": kind, "revision": fields.pop("number"), **fields}


def summary(revision: Revision) -> str:
    details = [
        revision.scope if revision.scope != EVERYONE else "",
        str(revision.value or ""),
        f"until {revision.expires}" if revision.expires else "",
        "pinned" if revision.pinned else "",
    ]
    return f"{revision.text} [{', '.join(filter(None, details))}]" if any(details) else revision.text


def difference(change: Change) -> list[str]:
    old, new = (summary(each) if each and each.active else "" for each in (change.before, change.after))
    if old == new:
        return [f"  {new}"] if new else []
    return [f"{sign} {line}" for sign, line in (("-", old), ("+", new)) if line]
