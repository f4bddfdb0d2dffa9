"""Downloading one batch from an IMAP folder."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from imapclient.exceptions import IMAPClientError

from triage.mail.limits import MAX_MESSAGE_BYTES
from triage.mail.mailbox import (
    BATCH_BYTES,
    BATCH_MAILS,
    BATCH_SECONDS,
    PIECE_BYTES,
    MailboxError,
    Unknown,
    transfer_seconds,
)
from triage.mail.mime import headers_of
from triage.providers.imap.connection import is_throttled, is_transient
from triage.providers.imap.folders import Selected
from triage.providers.servers import server_words


class Download(NamedTuple):
    uid: int
    raw: bytes
    size: int
    received: datetime


@dataclass
class Downloads:
    last: int  # the UIDs asked for are dealt with up to this one
    mails: list[Download] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)  # UID: the server's words


def next_batch(folder: Selected, uids: Sequence[int], unknown: Unknown, now: datetime) -> tuple[Downloads, int]:
    """The first unstored mails among `uids`, and how many of `uids` are thereby dealt with."""
    for start in range(0, len(uids), BATCH_MAILS):
        keys = {folder.key(uid): uid for uid in uids[start : start + BATCH_MAILS]}
        new = set(unknown(list(keys)))
        if wanted := [uid for key, uid in keys.items() if key in new]:
            got = _download_or_isolate(folder, wanted, now)
            return got, start + len(keys) if got.last == wanted[-1] else uids.index(got.last) + 1
    return Downloads(0), len(uids)


def bodies(folder: Selected, uids: Sequence[int], size: int) -> dict[int, bytes]:
    """Whole mails, within a deadline that allows for their size."""
    folder.connection.renew_deadline(transfer_seconds(size))
    return {uid: raw for uid, data in folder.fetch(uids, "BODY.PEEK[]").items() if (raw := data.get(b"BODY[]"))}


def _download_or_isolate(folder: Selected, uids: list[int], now: datetime) -> Downloads:
    """A server refuses a whole request, or hangs up, over one mail that it cannot read. Narrow it down to that one."""
    tries_alone, serves_others = 2, False
    while True:
        try:
            return _download(folder, uids, now)
        except IMAPClientError as error:
            _reopen(folder, error)
            if is_transient(error) and not (serves_others := serves_others or _serves_any(folder, uids)):
                raise
            tries_alone -= len(uids) == 1
            if not tries_alone:
                return Downloads(uids[0], refused={uids[0]: server_words(str(error))})
            uids = uids[: (len(uids) + 1) // 2]


def _reopen(folder: Selected, error: IMAPClientError) -> None:
    """Go on after a refusal, unless the only remedy is to wait."""
    if is_throttled(error):
        raise error
    folder.connection.drop()
    if Selected(folder.connection, folder.name).validity != folder.validity:
        raise MailboxError(f"{folder.name} was rebuilt while it was read; this should pass") from error


def _serves_any(folder: Selected, suspects: list[int]) -> bool:
    """Whether the server hands over another mail, if there is one. That tells one bad mail from an outage."""
    others = [uid for uid in folder.search() if [uid] != suspects]
    for uid in {*others[:1], *others[len(others) // 2 :][:1], *others[-1:]}:
        try:
            if bodies(folder, [uid], PIECE_BYTES):
                return True
        except IMAPClientError as error:
            _reopen(folder, error)
    return not others


def _download(folder: Selected, uids: list[int], now: datetime) -> Downloads:
    """Download from the front of `uids`, a piece at a time, until the batch is full or has taken long."""
    facts, end = folder.fetch(uids, "RFC822.SIZE", "INTERNALDATE"), time.monotonic() + BATCH_SECONDS
    sizes = {uid: facts.get(uid, {}).get(b"RFC822.SIZE") or 0 for uid in uids}
    raws: dict[int, bytes] = {}
    taken, piece, piece_size, total = [], [], 0, 0
    for uid in uids:
        taken.append(uid)
        if sizes[uid] > MAX_MESSAGE_BYTES:
            header = folder.fetch([uid], "BODY.PEEK[HEADER]").get(uid, {}).get(b"BODY[HEADER]")
            raws[uid] = headers_of(header or b"")
        else:
            piece.append(uid)
            piece_size, total = piece_size + sizes[uid], total + sizes[uid]
        if piece_size >= PIECE_BYTES or total >= BATCH_BYTES or uid == uids[-1]:
            raws |= bodies(folder, piece, piece_size)
            piece, piece_size = [], 0
            if total >= BATCH_BYTES or time.monotonic() > end:
                break
    # A mail that another app has just removed comes empty, or not at all.
    empty = [uid for uid in taken if not raws.get(uid)]
    if empty and any(sizes[uid] for uid in folder.search("UID", ",".join(map(str, empty)))):
        raise IMAPClientError("it came without its text")
    mails = [
        Download(uid, raw, sizes[uid], (facts.get(uid, {}).get(b"INTERNALDATE") or now).astimezone(UTC))
        for uid in taken
        if (raw := raws.get(uid))
    ]
    return Downloads(taken[-1], mails)
