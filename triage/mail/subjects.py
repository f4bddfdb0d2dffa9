"""What a subject line says about its thread."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from triage.languages import groups, vocabulary

_TOPIC_CHARS = 200
_WRAPPED_FORWARD = re.compile(r"\[fwd?:(.*)\]", re.IGNORECASE)  # RFC 5256 §2.1, like the trailer below
_FORWARD_TRAILER = "(fwd)"


def topic(subject: str) -> str:
    """The subject as it is compared for threading: without prefixes, list tags, case or spacing."""
    rest = " ".join(unicodedata.normalize("NFKC", subject).casefold().split())
    rest = _unwrapped(rest).removesuffix(_FORWARD_TRAILER).rstrip()
    start = max((end for kind, end in _prefixes(rest) if kind != "tag" or end < len(rest)), default=0)
    return rest[start : start + _TOPIC_CHARS].rstrip()


def is_reply(subject: str) -> bool:
    return _outermost(subject) == "reply"


def is_forward(subject: str) -> bool:
    subject = subject.strip()
    if kind := _outermost(subject):
        return kind == "forward"
    return _unwrapped(subject) != subject or subject.lower().endswith(_FORWARD_TRAILER)


def reply_subject(subject: str) -> str:
    """One "Re: " and no more (RFC 5322 §3.6.5). The rest is kept, as Gmail threads only equal subjects."""
    subject = " ".join(subject.split())
    start = max((end for _, end in takewhile(lambda prefix: prefix[0] == "reply", _prefixes(subject))), default=0)
    return f"Re: {subject[start:]}".rstrip()


def _unwrapped(subject: str) -> str:
    wrapped = _WRAPPED_FORWARD.fullmatch(subject)
    return wrapped[1].strip() if wrapped else subject


def _outermost(subject: str) -> str | None:
    """Whether the first prefix after any list tags is that of a "reply" or a "forward"."""
    return next((kind for kind, _ in _prefixes(subject) if kind != "tag"), None)


def _prefixes(subject: str) -> Iterator[tuple[str, int]]:
    """Whether each is a "reply", a "forward", "either" of those or a "tag", and where it ends."""
    end = 0
    while prefix := vocabulary()["subjects.prefix"].match(subject, end):
        yield next(iter(groups(prefix))), (end := prefix.end())
