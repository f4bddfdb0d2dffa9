"""Asking whether folders have changed, without opening them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from imapclient.exceptions import IMAPClientError
from imapclient.response_parser import parse_response
from imapclient.util import chunk

from triage.providers.imap.connection import Connection
from triage.providers.imap.folders import go_on_after

_NAMES_PER_LIST = 100  # servers limit the length of a command


class Status(NamedTuple):
    validity: int | None
    top: int  # the highest UID given out
    messages: int | None
    modseq: int | None  # rises with every change of flags (RFC 7162)


def statuses(connection: Connection, names: Sequence[str]) -> dict[str, Status]:
    """A folder for which the server gives none is left out."""
    items = ["UIDVALIDITY", "UIDNEXT", "MESSAGES"]
    if connection.client.has_capability("CONDSTORE"):
        items.append("HIGHESTMODSEQ")
    found: dict[str, dict[bytes, Any]] = {}
    if len(names) > 1 and connection.client.has_capability("LIST-STATUS"):
        for some in chunk(names, _NAMES_PER_LIST):
            try:
                found |= _list_status(connection, some, items)
            except IMAPClientError as error:
                go_on_after(connection, error)
    for name in names:
        if name not in found:
            connection.renew_deadline()
            try:
                found[name] = connection.client.folder_status(name, items)
            except IMAPClientError as error:
                go_on_after(connection, error)
    return {
        name: Status(
            each.get(b"UIDVALIDITY"), each.get(b"UIDNEXT", 0) - 1, each.get(b"MESSAGES"), each.get(b"HIGHESTMODSEQ")
        )
        for name, each in found.items()
    }


def _list_status(connection: Connection, names: Sequence[str], items: list[str]) -> dict[str, dict[bytes, Any]]:
    """RFC 5819, which the client library lacks."""
    client = connection.client
    patterns = " ".join(map(client._normalise_folder, names))
    try:
        client._imap._simple_command("LIST", '""', f"({patterns})", f"RETURN (STATUS ({' '.join(items)}))")
    finally:  # or the lines would be taken for the answer to a later command
        client._imap.untagged_responses.pop("LIST", None)
        lines = client._imap.untagged_responses.pop("STATUS", [])
    found = {}
    for name, pairs in chunk(parse_response(lines), 2):
        with suppress(UnicodeError):  # a name with * or % can match others
            found[name.decode("ascii") if isinstance(name, bytes) else str(name)] = dict(chunk(pairs, 2))
    return found
