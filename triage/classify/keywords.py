"""What a mail that wants no answer is about, by the keywords of the language packs."""

import re
from enum import StrEnum

from triage.classify.cues import find_cues, plain, words_of
from triage.domain import Message
from triage.languages import Vocabulary


class Theme(StrEnum):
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
        return self not in (Theme.PROMOTION, Theme.NEWS)


ALERTS = (Theme.SECURITY, Theme.OUTAGE, Theme.DELIVERY)
_IMPORTANT = [each for each in Theme if each.important and each is not Theme.YOURS]
_OPENING_CHARS = 400
_NAME_BREAKS = re.compile(r"[-_.@]")


def theme_of(message: Message, *, bulk: bool) -> Theme | None:
    """The subject counts most. Marketing borrows alarming words, so an offer beside them cancels them."""
    words, subject, text = words_of(message), plain(message.subject), plain(message.text)
    opening = text[:_OPENING_CHARS]
    named = _important(words, subject)
    if bulk:
        # A real bill may end in an advertisement, but does not open with one.
        if _offers(words, subject) or _offers(words, opening if named else text) >= 2:
            return Theme.PROMOTION
        if named not in (Theme.MONEY, Theme.BOOKING) and words.has("categories.price_cut", opening):
            return Theme.PROMOTION
        sender = _NAME_BREAKS.sub(" ", plain(str(message.sender or "")))
        if words.has("categories.news", sender if named is Theme.SECURITY else f"{sender}\n{subject}"):
            return Theme.NEWS
    if named:
        return Theme.PROMOTION if _offers(words, subject) and _offers(words, text) >= 2 else named
    if _offers(words, subject) and _offers(words, f"{subject} {text}") >= 2:
        return Theme.PROMOTION
    if words.has("categories.news", subject):
        return Theme.NEWS
    if words.has("categories.task_footer", plain(message.body[-_OPENING_CHARS:])):
        return Theme.TASK
    if bulk and _offers(words, text):
        return None
    if found := _important(words, opening if bulk else text):
        return found
    if _offers(words, text) >= 2:
        return Theme.PROMOTION
    return Theme.YOURS if words.has("categories.yours", subject) else None


def theme_by_person(message: Message, announcement: bool) -> Theme | None:
    """A person's text may mention anything in passing, so it counts only in an announcement."""
    return _important(
        words_of(message), plain(f"{message.subject} {message.text}" if announcement else message.subject)
    )


def is_advertisement(message: Message) -> bool:
    """For mail with no other mark of bulk. People talk of deals and discounts too, so this asks for much."""
    words = words_of(message)
    if not _offers(words, plain(message.subject)):
        return False
    text = plain(f"{message.subject} {message.text}")
    return _offers(words, text) >= 3 and ("!" in text or "http" in text) and not words.has("cues.one_to_one", text)


def is_announcement(message: Message) -> bool:
    """Whether it is worded for many readers, whatever its headers say."""
    words, opening = words_of(message), plain(message.text[:80])
    to_a_group = words["cues.group_greeting"].match(opening) and not find_cues(message.text, words).question
    if to_a_group or words.has("cues.notice_opening", opening):
        return True
    subject = plain(message.subject)
    titled = words.has("cues.notice_subject", subject) or _important(words, subject) is Theme.MAINTENANCE
    # People write about notices too.
    return titled and not words.has("cues.one_to_one", plain(f"{message.subject} {message.text}"))


def _offers(words: Vocabulary, text: str) -> int:
    return len(set(words["categories.promotion"].findall(text)))


def _important(words: Vocabulary, text: str) -> Theme | None:
    return next((each for each in _IMPORTANT if words.has(f"categories.{each.name.lower()}", text)), None)
