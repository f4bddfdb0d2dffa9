"""The text that set-up adds to triage.toml, and the files for secrets that the owner types."""

from itertools import count
from pathlib import Path
from typing import Any, Self

import tomlkit

from triage.atomic import write_whole
from triage.providers.base import Table
from triage.settings import AccountSettings
from triage.settings.loading import FILE_NAME

_OPENING = """\
# Triage's settings. After a change, run `triage doctor` and restart the daemon.
# A relative path starts at this file's folder. Secrets do not go in this file.

# database = "postgresql://user@host/name"   # The default is SQLite in this folder.
# undo_seconds = 10                          # How long a verdict can be taken back.
# catch_up_days = 3                          # How far back a new account's inbox is triaged.
# history_days = 365                         # How much older mail is imported to learn from.
"""
_NO_MODEL = """\
# Mail stays on this machine until you name a model:
# [model]
# name = "ollama:MODEL"   # or openai:, anthropic:, google_genai:
"""
_SWITCHES = ("labels", "archive_ignored", "drafts", "read_only")


def extended(text: str, name: str, account: Table, model: Table, *, can_mirror: bool) -> str:
    """The config with these tables at its end. What was there stays as it is, byte for byte."""
    parts = []
    if model:
        parts.append(
            "# Mail is sent to this model. Remove the section to stop that.\n" + tomlkit.dumps({"model": model})
        )
    elif not text:
        parts.append(_NO_MODEL)
    parts.append(f"[accounts.{tomlkit.key(name).as_string()}]\n" + "".join(_account_lines(account, can_mirror)))
    start = text or _OPENING
    addition = ("" if start.endswith("\n") else "\n") + "\n" + "\n".join(parts)
    return start + (addition.replace("\n", "\r\n") if "\r\n" in start else addition)


def _account_lines(account: Table, can_mirror: bool) -> list[str]:
    fields = AccountSettings.model_fields
    lines = [f"# {fields[key].description}\n{tomlkit.dumps({key: _inline(value)})}" for key, value in account.items()]
    for key in _SWITCHES if can_mirror else ("read_only",):
        if key not in account:
            setting = tomlkit.dumps({key: fields[key].default}).strip()
            lines.append(f"# {setting:<26}# {fields[key].description}\n")
    return lines


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def current(home: Path) -> str:
    path = home / FILE_NAME
    return path.read_bytes().decode() if path.exists() else ""


class SecretFiles:
    """Typed secrets, each in a file that only the owner can read. On exit, those that no config names are removed."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._made: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in self._made:
            if f'"{name}"' not in current(self._home):
                (self._home / name).unlink()

    def keep(self, purpose: str, secret: str) -> str:
        """Returns the path from the home. No file is ever replaced."""
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._home / "secrets").mkdir(mode=0o700, exist_ok=True)
        names = (f"secrets/{purpose}" + (f"-{number}" if number > 1 else "") for number in count(1))
        name = next(name for name in names if not (self._home / name).exists())
        write_whole(f"{secret}\n".encode(), self._home / f"{name}.new", self._home / name)
        self._made.append(name)
        return name
