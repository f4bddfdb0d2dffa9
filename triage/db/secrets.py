"""Named secrets of an account, encrypted with a key that is kept outside the database."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from sqlalchemy import Connection

from triage.db import key_values
from triage.domain import TriageError

KEY_VARIABLE = "TRIAGE_SECRET_KEY"
KEY_FILE = "secret.key"

_FIX = f"copy {KEY_FILE} from the home where you signed in, or put it in {KEY_VARIABLE}, or run `triage login` again"


class SecretError(TriageError):
    pass


def get(connection: Connection, home: Path, account: str, name: str) -> str | None:
    sealed = key_values.get(connection, account, f"secret:{name}")
    if sealed is None:
        return None
    if _has_no_key(home):
        raise SecretError(f"the key to the stored secrets, {home / KEY_FILE}, is missing; {_FIX}")
    try:
        return _cipher(home).decrypt(sealed).decode()
    except InvalidToken:
        raise SecretError(f"the key in {_source(home)} does not open the stored secrets; {_FIX}") from None


def put(connection: Connection, home: Path, account: str, name: str, value: str) -> None:
    if _has_no_key(home):
        _make_key(home)
    key_values.put(connection, account, f"secret:{name}", _cipher(home).encrypt(value.encode()).decode())


def _has_no_key(home: Path) -> bool:
    return not os.environ.get(KEY_VARIABLE) and not (home / KEY_FILE).exists()


def _source(home: Path) -> str:
    return KEY_VARIABLE if os.environ.get(KEY_VARIABLE) else str(home / KEY_FILE)


def _cipher(home: Path) -> Fernet:
    try:
        return Fernet((os.environ.get(KEY_VARIABLE) or (home / KEY_FILE).read_text(encoding="utf-8-sig")).strip())
    except OSError as error:
        raise SecretError(f"cannot read {home / KEY_FILE}: {error.strerror}") from None
    except ValueError:
        raise SecretError(
            f"{_source(home)} does not hold a key of 32 bytes in base64; "
            "restore it, or make one with `openssl rand -base64 32` and run `triage login` again"
        ) from None


def _make_key(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=home) as draft:  # readable by its owner alone
        draft.write(Fernet.generate_key() + b"\n")
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole, and never replaces a key that another process has just made.
        with suppress(FileExistsError):
            os.link(draft.name, home / KEY_FILE)
