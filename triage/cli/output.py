"""What the commands share: options, and printing that keeps mail text from steering the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from triage.domain import TriageError

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
AccountOption = Annotated[str | None, typer.Option("--account", help="The account, where there are several.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def harmless(text: str) -> str:
    """Without escape sequences or direction overrides."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def show(text: str = "") -> None:
    print(harmless(text), flush=True)


def tell(text: str) -> None:
    """Progress and remarks, on standard error."""
    print(harmless(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    tell("triage: " + " ".join(text.split()))


def show_json(row: dict[str, Any]) -> None:
    line = json.dumps(row, ensure_ascii=False, default=str)
    print(re.sub(f"{_CONTROL.pattern}|[\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column, which holds ids, is never cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, heading in enumerate(headings):
        table.add_column(heading, no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*(Text(harmless(" ".join(cell.split()))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def one_line(error: Exception) -> str | None:
    """The message for an error that the user can act on. None for a bug."""
    from sqlalchemy.exc import OperationalError

    if isinstance(error, OperationalError):
        return f"the database failed: {error.orig}"
    return str(error) if isinstance(error, TriageError | OSError) else None
