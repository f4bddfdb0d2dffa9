"""What a mail that wants no answer is about: "won't answer" is not "doesn't matter"."""

import re
from enum import StrEnum

from triage.classify.cues import find_cues, plain
from triage.domain import Message
from triage.languages import vocabulary


class Category(StrEnum):
    """Each value completes "it is about ..."."""

    SECURITY = "the security of an account"
    MONEY = "a bill or a payment"
    OUTAGE = "an outage or a failure"
    MAINTENANCE = "planned maintenance"
    DELIVERY = "a delivery that went wrong"
    BOOKING = "an order, a booking or an appointment"
    TASK = "something that waits for you"
    YOURS = "something of yours, or a warning"
    PROMOTION = "an offer"
    NEWS = "news or social activity"

    @property
    def important(self) -> bool:
        return self not in (Category.PROMOTION, Category.NEWS)


_IMPORTANT = [each for each in Category if each.important and each is not Category.YOURS]
_OPENING_CHARS = 400
_NAME_BREAKS = re.compile(r"[-_.@]")


def category_of(message: Message, *, bulk: bool) -> Category | None:
    """The subject counts most. Marketing borrows alarming words, so an offer beside them cancels them."""
    words, subject, text = vocabulary(), plain(message.subject), plain(message.text)
    opening = text[:_OPENING_CHARS]
    named = _important(subject)
    if bulk:
        # A real bill may end in an advertisement, but does not open with one.
        if _offers(subject) or _offers(opening if named else text) >= 2:
            return Category.PROMOTION
        if named not in (Category.MONEY, Category.BOOKING) and words.has("categories.price_cut", opening):
            return Category.PROMOTION
        sender = _NAME_BREAKS.sub(" ", plain(str(message.sender or "")))
        if words.has("categories.news", sender if named is Category.SECURITY else f"{sender}\n{subject}"):
            return Category.NEWS
    if named:
        return Category.PROMOTION if _offers(subject) and _offers(text) >= 2 else named
    if _offers(subject) and _offers(f"{subject} {text}") >= 2:
        return Category.PROMOTION
    if words.has("categories.news", subject):
        return Category.NEWS
    if words.has("categories.task_footer", plain(message.body[-_OPENING_CHARS:])):
        return Category.TASK
    if bulk and _offers(text):
        return None
    if found := _important(opening if bulk else text):
        return found
    if _offers(text) >= 2:
        return Category.PROMOTION
    return Category.YOURS if words.has("categories.yours", subject) else None


def category_by_person(message: Message, announcement: bool) -> Category | None:
    """A person's text may mention anything in passing, so it counts only in an announcement."""
    return _important(plain(f"{message.subject} {message.text}" if announcement else message.subject))


def is_advertisement(message: Message) -> bool:
    """For mail with no other mark of bulk. People talk of deals and discounts too, so this asks for much."""
    if not _offers(plain(message.subject)):
        return False
    text = plain(f"{message.subject} {message.text}")
    return _offers(text) >= 3 and ("!" in text or "http" in text) and not vocabulary().has("cues.one_to_one", text)


def is_announcement(message: Message) -> bool:
    """Whether it is worded for many readers, whatever its headers say."""
    words, opening = vocabulary(), plain(message.text[:80])
    to_a_group = words["cues.group_greeting"].match(opening) and not find_cues(message.text).question
    if to_a_group or words.has("cues.notice_opening", opening):
        return True
    subject = plain(message.subject)
    titled = words.has("cues.notice_subject", subject) or _important(subject) is Category.MAINTENANCE
    # People write about notices too.
    return titled and not words.has("cues.one_to_one", plain(f"{message.subject} {message.text}"))


def _offers(text: str) -> int:
    return len(set(vocabulary()["categories.promotion"].findall(text)))


def _important(text: str) -> Category | None:
    return next((each for each in _IMPORTANT if vocabulary().has(f"categories.{each.name.lower()}", text)), None)
