"""Who or what sent a mail, by its headers and its small print."""

import re
from enum import StrEnum

from triage.classify.categories import category_by_person, is_advertisement
from triage.classify.cues import plain
from triage.domain import Message, Owner
from triage.languages import vocabulary
from triage.mail.subjects import is_forward, is_reply


class Origin(StrEnum):
    PERSON = "person"
    LIST = "list"  # a person, through a discussion list
    BULK = "bulk"
    ROBOT = "robot"
    CALENDAR = "calendar"
    AUTO_REPLY = "auto-reply"  # read receipts too
    BOUNCE = "bounce"

    @property
    def human(self) -> bool:
        return self in (Origin.PERSON, Origin.LIST)


_BULK_HEADERS = ("list-unsubscribe", "list-id", "x-campaign", "x-campaignid", "x-mc-user", "x-csa-complaints")
_PRINT_CHARS = 700


def origin_of(message: Message) -> tuple[Origin, str]:
    """The origin, and what shows it."""
    if found := _unanswerable(message):
        return found
    words, headers, local = vocabulary(), message.headers, _local_part(message)
    if re.search(r"^METHOD:(REQUEST|REPLY|CANCEL)", message.calendar, re.MULTILINE | re.IGNORECASE):  # RFC 5546
        return Origin.CALENDAR, "it is a calendar invitation, or a change to one"
    if words.has("senders.robot_address", local):
        return Origin.ROBOT, "it comes from an address for notifications"
    if "mailto:" in headers.get("list-post", "").lower() or _precedence(message) == "list":  # RFC 2369 §3.4
        return Origin.LIST, "it came through a mailing list"
    if has_bulk_headers(message):
        return Origin.BULK, "it has the headers of bulk mail"
    if words.has("senders.bulk", local):
        return Origin.BULK, "it comes from an address for bulk mail"
    # The small print of a reply or a forward may be that of the mail inside it.
    if not (message.in_reply_to or is_reply(message.subject) or is_forward(message.subject)):
        small_print = plain(f"{message.body[:200]} {message.body[200:][-_PRINT_CHARS:]}")
        if words.has("cues.robot_print", small_print):
            return Origin.ROBOT, "it says that a program sent it"
        if words.has("cues.bulk_print", small_print):
            return Origin.BULK, "it has the small print of bulk mail"
        if _from_a_service(message):
            return Origin.ROBOT, "it comes from a service's address"
        if is_advertisement(message):
            return Origin.BULK, "it reads as an advertisement"
    return Origin.PERSON, "nothing marks it as automated"


def is_automated(message: Message) -> bool:
    return not origin_of(message)[0].human


def never_answer(message: Message, owner: Owner) -> str | None:
    """Why an answer could start a loop or reach nobody (RFC 3834 §2). No rule or model overrules this."""
    if message.sender and owner.has(message.sender.email):
        return "it comes from your own address"
    found = _unanswerable(message)
    return found[1] if found else None


def has_bulk_headers(message: Message) -> bool:
    return _precedence(message) in ("bulk", "junk") or any(name in message.headers for name in _BULK_HEADERS)


def _unanswerable(message: Message) -> tuple[Origin, str] | None:
    headers, local, subject = message.headers, _local_part(message), message.subject.strip().lower()
    words, content_type = vocabulary(), headers.get("content-type", "").lower()
    submitted = re.split(r"[\s;(]", headers.get("auto-submitted", "").strip().lower())[0]
    if (
        words["senders.daemon"].fullmatch(local)
        or "delivery-status" in content_type
        or "x-failed-recipients" in headers
        or words["senders.bounce_subject"].match(subject)
    ):
        return Origin.BOUNCE, "it is a mail server's report on a delivery"
    if "disposition-notification" in content_type:  # RFC 8098
        return Origin.AUTO_REPLY, "it is a read receipt"
    if (
        submitted == "auto-replied"
        or "x-autoreply" in headers
        or "x-autorespond" in headers
        or _precedence(message) == "auto_reply"
        or words["senders.auto_reply_subject"].match(subject)
    ):
        return Origin.AUTO_REPLY, "it is an automatic reply"
    if message.sender is None or "@" not in message.sender.email:
        return Origin.ROBOT, "it names no sender"
    if words.has("senders.no_reply", local) or words.has("senders.no_reply", message.sender.name.lower()):
        return Origin.ROBOT, "it comes from a no-reply address"
    if submitted not in ("", "no") or headers.get("return-path", "").strip() == "<>" or "/report" in content_type:
        return Origin.ROBOT, "its headers say that a program sent it"
    return None


def _from_a_service(message: Message) -> bool:
    words, local = vocabulary(), _local_part(message)
    notice = words["senders.desk"].fullmatch(local) and category_by_person(message, announcement=True)
    service = bool(notice) or words.has("senders.service_address", local)
    return service and not words.has("cues.one_to_one", plain(message.text))


def _local_part(message: Message) -> str:
    return message.sender.local_part if message.sender else ""


def _precedence(message: Message) -> str:
    return message.headers.get("precedence", "").strip().lower()
