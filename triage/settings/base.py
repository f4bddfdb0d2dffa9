"""What every section of triage.toml shares: strictness, paths and secrets."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

from triage.deadline import remaining
from triage.domain import TriageError

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class SettingsError(TriageError):
    pass


class InvalidToml(SettingsError):
    pass


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Backend(Section):
    """A mailbox, a sender or a calendar. Each provider has a subclass for each kind that it offers."""

    kind: str


def _anchor(path: Path, info: ValidationInfo) -> Path:
    home: Path = (info.context or {}).get("home", Path())
    return home / path.expanduser()


HomePath = Annotated[Path, AfterValidator(_anchor)]
"""A path in the config: `~` is expanded, and a relative one starts at the home."""


def read_secret(
    key: str, *, env: str | None = None, command: str | None = None, file: Path | None = None
) -> str | None:
    """The secret from whichever of KEY_env, KEY_command and KEY_file is set."""
    if env:
        if not os.environ.get(env):
            raise SettingsError(f"{key}_env: the environment variable {env} is not set; export it where Triage runs")
        return os.environ[env]
    if command:
        return _first_line(_run(f"{key}_command", command), f"{key}_command printed nothing")
    if file:
        return _first_line(_read_private(f"{key}_file", file), f"{key}_file: {file} is empty")
    return None


def _first_line(text: str, complaint: str) -> str:
    if not text.strip():
        raise SettingsError(complaint)
    return text.strip("\r\n").splitlines()[0]


def _run(key: str, command: str) -> str:
    try:
        done = subprocess.run(shlex.split(command), capture_output=True, text=True, timeout=remaining(60), check=False)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise SettingsError(f"{key} could not be run ({type(error).__name__}); try it in a shell") from error
    if done.returncode:
        raise SettingsError(f"{key} exited with status {done.returncode}; try it in a shell")
    return done.stdout


def _read_private(key: str, file: Path) -> str:
    try:
        if file.stat().st_mode & 0o077:
            raise SettingsError(f"{key}: others can read {file}; run `chmod 600 {file}`")
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"{key}: cannot read {file}: {error}") from error
