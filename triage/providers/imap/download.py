"""Downloading one batch from an IMAP folder."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from imapclient.exceptions import IMAPClientError

from triage.mail.envelope import headers_of, stand_in
from triage.mail.limits import MAX_MESSAGE_BYTES
from triage.mail.mailbox import BATCH_BYTES, BATCH_MAILS, MailboxError, Unknown
from triage.providers.imap.connection import is_passing
from triage.providers.imap.folders import Selected
from triage.providers.servers import server_words


class Download(NamedTuple):
    uid: int
    raw: bytes
    size: int
    received: datetime


def next_batch(folder: Selected, uids: Sequence[int], unknown: Unknown, now: datetime) -> tuple[list[Download], int]:
    """The first unstored mails among `uids`, and how many of `uids` are thereby dealt with."""
    for start in range(0, len(uids), BATCH_MAILS):
        keys = {folder.key(uid): uid for uid in uids[start : start + BATCH_MAILS]}
        new = set(unknown(list(keys)))
        if wanted := [uid for key, uid in keys.items() if key in new]:
            mails, last = _download_around_damage(folder, wanted, now)
            return mails, start + len(keys) if last == wanted[-1] else uids.index(last) + 1
    return [], len(uids)


def _download_around_damage(folder: Selected, uids: list[int], now: datetime) -> tuple[list[Download], int]:
    """A server refuses a whole request, or hangs up, over one mail that it cannot read. Narrow it down to that one."""
    tries_alone = 2
    while True:
        try:
            return _download(folder, uids, now)
        except IMAPClientError as error:
            if is_passing(error):
                raise
            folder.connection.drop()
            if Selected(folder.connection, folder.name).validity != folder.validity:
                raise MailboxError(f"{folder.name} was rebuilt while it was read; this should pass") from error
            tries_alone -= len(uids) == 1
            if not tries_alone:
                return [_note(folder, uids[0], error, now)], uids[0]
            uids = uids[: (len(uids) + 1) // 2]


def _download(folder: Selected, uids: list[int], now: datetime) -> tuple[list[Download], int]:
    """Download from the front of `uids` until the batch is full, and give the last UID that was dealt with."""
    facts = folder.fetch(uids, "RFC822.SIZE", "INTERNALDATE")
    sizes = {uid: facts.get(uid, {}).get(b"RFC822.SIZE") or 0 for uid in uids}
    whole, oversize, total = [], [], 0
    for uid in uids:
        if sizes[uid] > MAX_MESSAGE_BYTES:
            oversize.append(uid)
        else:
            whole.append(uid)
            total += sizes[uid]
        if total >= BATCH_BYTES:
            break
    taken = uids[: len(whole) + len(oversize)]
    raws = {uid: data.get(b"BODY[]") for uid, data in folder.fetch(whole, "BODY.PEEK[]").items()}
    for uid, data in folder.fetch(oversize, "BODY.PEEK[HEADER]").items():
        raws[uid] = headers_of(data.get(b"BODY[HEADER]") or b"")
    # A mail that another app has just removed comes empty, or not at all.
    empty = [uid for uid in taken if not raws.get(uid)]
    if empty and any(sizes[uid] for uid in folder.search("UID", ",".join(map(str, empty)))):
        raise IMAPClientError("it came without its text")
    mails = [
        Download(uid, raw, sizes[uid], (facts.get(uid, {}).get(b"INTERNALDATE") or now).astimezone(UTC))
        for uid in taken
        if (raw := raws.get(uid))
    ]
    return mails, taken[-1]


def _note(folder: Selected, uid: int, error: Exception, now: datetime) -> Download:
    raw = stand_in(
        f"The server will not hand over message {uid} in {folder.name} ({server_words(str(error))}). "
        "Look for it in your mail app."
    )
    return Download(uid, raw, len(raw), now)
