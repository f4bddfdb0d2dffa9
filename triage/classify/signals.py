"""Who or what sent a mail, by its headers and its small print."""

import re
from enum import StrEnum

from triage.classify.categories import ONE_TO_ONE, is_advertisement, matter_from_person
from triage.classify.cues import phrases, plain
from triage.domain import Message, Owner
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


_DAEMON = re.compile(r"mail(er)?[-_.]?daemon|postmaster")
_NO_REPLY = re.compile(r"(?<![a-z])(no|do[-_. ]?not|dont)[-_. ]?(reply|respond)|noreply|donotreply|^bounces?\b")
_ROBOT_NAME = re.compile(
    r"(^|[-_.])(notifications?|notify|alerts?|automated|automailer|mailer|(mail)?robot|bot|daemon|cron|monitoring)"
    r"($|[-_.+\d])"
)
_BULK_NAME = re.compile(r"newsletter|^(news|marketing|promo(tions?)?|offers|deals|digest)($|[-_.+\d])")
# Mostly programs write from these, but people do too.
_SERVICE_NAME = re.compile(
    r"(^|[-_.])(billing|invoices?|receipts?|payments?|statements?|orders?|shipping|shipment|tracking|delivery"
    r"|accounts?|security|service|status|system|root|builds?|ci|confirm\w*|verify)($|[-_.+\d])|^jenkins$"
)
_DESK_NAMES = ("support", "help", "info", "admin", "team", "hello")  # people, except in a notice
_BULK_HEADERS = ("list-unsubscribe", "list-id", "x-campaign", "x-campaignid", "x-mc-user", "x-csa-complaints")
_BOUNCE_SUBJECT = re.compile(
    r"undeliver(able|ed)( mail|:)|returned mail:|mail delivery fail|delivery status notification"
    r"|failure notice|配信不能"
)
_AUTO_REPLY_SUBJECT = re.compile(
    r"(auto(matic|mated)?[- ]?(reply|response)|out of (the )?office( auto ?reply| reply)?"
    r"|automatische antwort|réponse automatique|自動(返信|応答)) ?:"
    r"|[\[【](自動(返信|応答)|auto-?reply)"
)
_ROBOT_PRINT = phrases(
    r"""this_(?:is_an?_auto(?:mated|matic|matically|-generated)|(?:e-?mail|message|notification)_(?:is|was|has_been)
            _(?:auto(?:matically_|-)generated|(?:generated|sent)_automatically))
      | do_not_(?:reply|respond)_(?:directly_)?to_this | (?:mailbox|address|inbox)_is_(?:not_|un)monitored""",
    r"送信専用 | 配信専用 | 自動(?:送信|配信)(?:され|メール|して)",
)
_BULK_PRINT = phrases(
    r"""(?<=[.!?|:*>-]_)(?:to_)?unsubscribe | unsubscribe(?=_here|_at_|_?[:|<(\[]|$|_http)
      | (?:here|link|wish)_to_(?:unsubscribe|opt[-\ ]out) | to_be_removed_from_(?:this|our|future)
      | you(?:'re|_are)?_(?:receiving|received|getting)_this_(?:\w+_)?because | you_are_(?:currently_)?subscribed
      | (?:manage|update)_(?:your_)?(?:e-?mail|subscription|notification)_(?:preferences|settings)
      | view_(?:this_e-?mail_)?in_(?:your_|a_)?browser""",
    r"配信(?:の|を)?(?:停止|解除) | 購読(?:の|を)?解除",
)
_PRINT_CHARS = 700


def origin_of(message: Message) -> tuple[Origin, str]:
    """The origin, and what shows it."""
    if found := _unanswerable(message):
        return found
    headers, local = message.headers, _local_part(message)
    if re.search(r"^METHOD:(REQUEST|REPLY|CANCEL)", message.calendar, re.MULTILINE | re.IGNORECASE):  # RFC 5546
        return Origin.CALENDAR, "it is a calendar invitation, or a change to one"
    if _ROBOT_NAME.search(local):
        return Origin.ROBOT, "it comes from an address for notifications"
    if "mailto:" in headers.get("list-post", "").lower() or _precedence(message) == "list":  # RFC 2369 §3.4
        return Origin.LIST, "it came through a mailing list"
    if has_bulk_headers(message):
        return Origin.BULK, "it has the headers of bulk mail"
    if _BULK_NAME.search(local):
        return Origin.BULK, "it comes from an address for bulk mail"
    # The small print of a reply or a forward may be that of the mail inside it.
    if not (message.in_reply_to or is_reply(message.subject) or is_forward(message.subject)):
        small_print = plain(f"{message.body[:200]} {message.body[200:][-_PRINT_CHARS:]}")
        if _ROBOT_PRINT.search(small_print):
            return Origin.ROBOT, "it says that a program sent it"
        if _BULK_PRINT.search(small_print):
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
    content_type = headers.get("content-type", "").lower()
    submitted = re.split(r"[\s;(]", headers.get("auto-submitted", "").strip().lower())[0]
    if (
        _DAEMON.fullmatch(local)
        or "delivery-status" in content_type
        or "x-failed-recipients" in headers
        or _BOUNCE_SUBJECT.match(subject)
    ):
        return Origin.BOUNCE, "it is a mail server's report on a delivery"
    if "disposition-notification" in content_type:  # RFC 8098
        return Origin.AUTO_REPLY, "it is a read receipt"
    if (
        submitted == "auto-replied"
        or "x-autoreply" in headers
        or "x-autorespond" in headers
        or _precedence(message) == "auto_reply"
        or _AUTO_REPLY_SUBJECT.match(subject)
    ):
        return Origin.AUTO_REPLY, "it is an automatic reply"
    if message.sender is None or "@" not in message.sender.email:
        return Origin.ROBOT, "it names no sender"
    if _NO_REPLY.search(local) or _NO_REPLY.search(message.sender.name.lower()):
        return Origin.ROBOT, "it comes from a no-reply address"
    if submitted not in ("", "no") or headers.get("return-path", "").strip() == "<>" or "/report" in content_type:
        return Origin.ROBOT, "its headers say that a program sent it"
    return None


def _from_a_service(message: Message) -> bool:
    local = _local_part(message)
    notice = local in _DESK_NAMES and matter_from_person(message, announcement=True)
    return bool(notice or _SERVICE_NAME.search(local)) and not ONE_TO_ONE.search(plain(message.text))


def _local_part(message: Message) -> str:
    return message.sender_email.rpartition("@")[0]


def _precedence(message: Message) -> str:
    return message.headers.get("precedence", "").strip().lower()
