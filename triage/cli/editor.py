"""Editing a proposal in $EDITOR: its fields as headers, then an empty line, then its text."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from triage.actions.edits import Changes, Invalid
from triage.cli.output import harmless
from triage.domain import TriageError


@contextmanager
def edited_in_editor(fields: Changes) -> Iterator[Changes]:
    """If the result is refused, the file is kept and the error says where."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="triage-", suffix=".eml", delete=False) as file:
        file.write(as_text(fields))
    path = Path(file.name)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        if subprocess.run([*shlex.split(editor), path], check=False).returncode:
            raise Invalid(f"{editor} failed, so the card is unchanged")
        if (saved := path.read_text(encoding="utf-8-sig")) != as_text(fields):
            yield from_text(saved, fields)
    except (TriageError, UnicodeError) as error:
        raise Invalid(f"{error}; your text is in {path}") from error
    path.unlink()
    if saved == as_text(fields):
        raise Invalid("nothing was changed, so nothing is approved; `triage inbox accept` approves it as it is")


def as_text(fields: Changes) -> str:
    lines = [f"{name}: {harmless(value)}" for name, value in fields.headers().items()]
    return "\n".join([*lines, "", fields.body or ""]) + "\n"


def from_text(text: str, before: Changes) -> Changes:
    """A header line that was deleted is emptied. A file with no header lines is the text alone."""
    known = before.model_dump(exclude_none=True, exclude={"body"})
    head, _, body = text.partition("\n\n")
    if head.partition(":")[0].strip().lower() not in known:
        return Changes(body=text.rstrip("\n"))
    values: dict[str, str] = {name: "" for name in ("cc", "bcc", "location") if name in known}
    for line in head.splitlines():
        name, _, value = line.partition(":")
        if name.strip().lower() not in known:
            raise Invalid(f"{line[:40]!r} is not one of the headers; leave an empty line before the text")
        values[name.strip().lower()] = value.strip()
    body = before.body or "" if body.strip() == (before.body or "").strip() else body.rstrip("\n")
    try:
        return Changes.model_validate(values | {"body": body})
    except ValidationError:
        raise Invalid("Minutes must be a whole number") from None
