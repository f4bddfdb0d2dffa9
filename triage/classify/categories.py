"""What a mail that wants no answer is about: "won't answer" is not "doesn't matter"."""

import re
from enum import StrEnum

from triage.classify.cues import find_cues, phrases, plain
from triage.domain import Message


class Matter(StrEnum):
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
        return self not in (Matter.PROMOTION, Matter.NEWS)


_IMPORTANT = {
    Matter.SECURITY: phrases(
        r"""security_(?:alert|notice|warning|advisory|incident|code|vulnerability) | data_breach | cve-\d+
          | (?:new|unusual|suspicious|unrecogni[sz]ed|unauthori[sz]ed|failed)
                _(?:sign[-\ ]?in|log[-\ ]?in|device|access|transaction|charge)s? | (?:unusual|suspicious)_activity
          | (?:signed|logged)_in_?(?:to_your|from) | password_(?:was_|has_been_|will_)?(?:reset|changed?|expir\w+)
          | reset_your_password | (?:verification|one-time|login|sign-in|confirmation)_(?:pass)?code
          | (?:two-factor|2fa|2-step)_\w+_(?:was|has) | (?:verify|confirm)_your_(?:e-?mail|identity|account)
          | (?:account|card)_(?:\w+_){0,3}(?:locked|suspended|compromised|disabled|frozen|deleted|closed)
          | (?:key|token|secret)s?_(?:\w+_){0,2}(?:added|exposed|leaked|revoked) | fraud_alert | sicherheitswarnung""",
        r"""セキュリティ(?:通知|警告|アラート) | 不正な?(?:アクセス|ログイン|利用) | ログイン(?:通知|がありました|を検)
          | パスワード[のがを]?(?:再設定|変更|リセット) | (?:認証|確認)コード | アカウント[^。]{0,8}(?:停止|ロック)""",
    ),
    Matter.MONEY: phrases(
        r"""invoices? | your_(?:\w+_){0,2}(?:bill|statement|receipt|refund|payslip|tax_(?:form|document)s?)
          | (?:payment|card|charge|transfer|debit)_(?:\w+_){0,3}(?:failed|declined|due|unsuccessful|returned|received)
          | (?:past|amount|balance)_due | overdue | overdra(?:ft|wn) | low_balance | will_be_charged
          | (?:couldn't|could_not|unable_to)_(?:process|charge) | receipt_(?:for|from) | rechnung | factur[ae]
          | (?:subscription|domain|certificate|licen[cs]e|policy|card|plan)_(?:\S+_){0,4}(?:renews?|expir\w+)""",
        r"""請求 | 領収書 | 利用明細 | 未払 | 未納
          | (?:支払い?|決済|引き?落と?し)[^。]{0,8}(?:期限|失敗|できません|エラー|お知らせ)""",
    ),
    Matter.OUTAGE: phrases(
        r"""outages? | incident | (?:is|are|went)_(?:down|unreachable|unavailable|offline) | degraded
          | service_(?:disruption|interruption|advisory) | elevated_error | alarm(?=:) | \[(?:firing|critical|down)
          | (?:build|backup|job|deploy\w*|pipeline|run|check|sync)s?_(?:\S+_){0,2}failed | störung
          | (?:exceed(?:s|ed)|reached)_(?:\S+_){0,4}(?:threshold|quota|limit)
          | (?:disk|storage|mailbox)_(?:\S+_){0,2}full""",
        r"障害 | サービスの?(?:一時)?停止 | 停電 | 復旧",
    ),
    Matter.MAINTENANCE: phrases(
        r"""(?:scheduled|planned|emergency|upcoming|network|system|database)
                _(?:\w+_)?(?:maintenance|downtime|works?|upgrade)
          | maintenance_(?:\w+_)?(?:notice|notification|window|alert|scheduled|completed?|tonight|on) | wartung""",
        r"メンテナンス",
    ),
    Matter.DELIVERY: phrases(
        r"""delivery_(?:\w+_){0,2}(?:failed|failure|exception|attempt\w*|delayed|unsuccessful|problem)
          | (?:failed|missed|attempted|unsuccessful)_delivery | product_recall
          | (?:couldn't|could_not|unable_to|tried_to)_(?:be_)?deliver(?:ed)?
          | (?:order|package|parcel|shipment)_(?:\S+_){0,4}(?:delayed|cancell?ed|held|returned|ready_for)""",
        r"ご不在 | 不在(?:の|連絡|通知) | 再配達 | (?:配達|配送|お届け)[がにの]?(?:でき(?:ません|なかっ)|失敗|遅)",
    ),
    Matter.BOOKING: phrases(
        r"""(?:flight|train|booking|reservation|appointment|order)
                _(?:\S+_){0,6}(?:cancell?ed|delayed|changed?|confirm\w+|reminder|rescheduled)
          | boarding_pass | your_(?:appointment|itinerary|reservation)""",
        r"(?:予約|注文)(?:の|内容の?)?ご?(?:確認|変更|取消|完了) | 欠航 | 運休",
    ),
    Matter.TASK: phrases(
        r"""(?:mentioned|assigned)_you | you_were_(?:mentioned|assigned) | assigned_to_you | requested_your_review
          | review_(?:was_)?requested | (?:on|approved)_your_(?:pull|merge)_request | signature_requested
          | (?:awaiting|pending|needs|requires|waiting_for)_your_(?:approval|signature|review)
          | approval_(?:required|needed) | please_(?:docu)?sign(?!_up|_in) | action_(?:required|needed)""",
        r"承認(?:依頼|待ち) | 署名の?依頼 | メンションされ | 要対応",
    ),
}
_OFFER = phrases(
    r"""\d+_?%_(?:off|discount) | [$€£]\d+_off | save_(?:up_to|big|[$€£]?\d+) | sale | deals? | discounts? | coupons?
      | promo(?:_code)? | (?:special|exclusive|this|limited)_offers? | offer_(?:ends|expires) | limited[-\ ]time
      | free_(?:shipping|trial|gift|delivery|e-?book|guide) | (?:shop|buy|order|upgrade|subscribe|book)_(?:now|today)
      | (?:don't|do_not)_miss | miss(?:ing)?_out | last_chance | black_friday | your_(?:cart|basket|rewards?|bonus)
      | claim_your | new_arrivals | webinar | use_code | you've_won | giveaway | (?:sommer|sonder)?angebote | rabatt""",
    r"""セール(?!ス) | キャンペーン | クーポン | 割引 | \d+%(?:off|オフ|還元) | 送料無料 | 期間限定 | 今だけ | お得
      | お見逃しなく | ポイント\d+倍""",
)
_NEWS = phrases(
    r"""newsletter | digest | round-?up | this_week_in | (?:weekly|daily|monthly)_(?:recap|update|highlights|brief\w*)
      | (?:issue|edition)_\#?\d+(?=:) | top_stories | trending | recommended_for_you | how_(?:to|we)
      | \d+_(?:ways|tips|things) | lessons_(?:from|learned) | you_appeared_in | job_alert | friend_request
      | (?:liked|reacted_to|viewed|shared|commented_on)_your_(?:post|photo|profile|story|video)
      | new_followers? | (?:started_following|followed)_you | people_you_may_know | wants_to_connect""",
    r"メルマガ | メールマガジン | ニュースレター | いいね | フォローされ | おすすめ",
)
_SUMMONED = re.compile(r"because (?:you (?:were|are|have been) (?:mentioned|assigned)|you authored|your review was)")
# Too vague to count beside any offer.
_YOURS = phrases(
    r"""your_(?:\w+_)?(?:account|order|package|parcel|delivery|shipment|payment|subscription|application|ticket|case
            |claim|results|prescription|booking|flight|password|contract|domain|server)
      | alert | warning | critical | failed | failure | error | deadline | expires | expiring | paket""",
    r"重要 | 警告 | 期限 | お荷物",
)
_NOTICE_SUBJECT = phrases(r"notifications? | notice | advisory | announcement | reminder", r"お知らせ | 通知")
_NOTICE_OPENING = phrases(r"dear_(?:\w+_)?(?:customer|client|user|member|subscriber|partner|colleagues)s?", r"各位")
_GROUP_GREETING = re.compile(r"(?:hi|hello|hey|dear) (?:all|everyone|team|folks)\b|(?:皆|みな)(?:様|さま|さん)")
ONE_TO_ONE = phrases(
    r"i | me | (?:can|could|would|are|do)_you | (?:what|when|which|who|where)_[^.?!]{3,80}\?",
    r"(?:ます|です|でしょう|ません)か | ご都合",
)
_PRICE_CUT = re.compile(r"\d ?% ?(?:off\b|オフ)")
_OPENING_CHARS = 400
_NAME_BREAKS = re.compile(r"[-_.@]")


def matter_of(message: Message, *, bulk: bool) -> Matter | None:
    """The subject counts most. Marketing borrows alarming words, so an offer beside them cancels them."""
    subject, text = plain(message.subject), plain(message.text)
    opening = text[:_OPENING_CHARS]
    named = _important(subject)
    if bulk:
        # A real bill may end in an advertisement, but does not open with one.
        if _OFFER.search(subject) or _offers(opening if named else text) >= 2:
            return Matter.PROMOTION
        if named not in (Matter.MONEY, Matter.BOOKING) and _PRICE_CUT.search(opening):
            return Matter.PROMOTION
        sender = _NAME_BREAKS.sub(" ", plain(str(message.sender or "")))
        if _NEWS.search(sender) or (named is not Matter.SECURITY and _NEWS.search(subject)):
            return Matter.NEWS
    if named:
        return Matter.PROMOTION if _OFFER.search(subject) and _offers(text) >= 2 else named
    if _OFFER.search(subject) and _offers(f"{subject} {text}") >= 2:
        return Matter.PROMOTION
    if _NEWS.search(subject):
        return Matter.NEWS
    if _SUMMONED.search(plain(message.body[-_OPENING_CHARS:])):
        return Matter.TASK
    if bulk and _offers(text):
        return None
    if found := _important(opening if bulk else text):
        return found
    if _offers(text) >= 2:
        return Matter.PROMOTION
    return Matter.YOURS if _YOURS.search(subject) else None


def matter_from_person(message: Message, *, announcement: bool) -> Matter | None:
    """A person's text may mention anything in passing, so it counts only in an announcement."""
    return _important(plain(f"{message.subject} {message.text}" if announcement else message.subject))


def is_advertisement(message: Message) -> bool:
    """For mail with no other mark of bulk. People talk of deals and discounts too, so this asks for much."""
    if not _OFFER.search(plain(message.subject)):
        return False
    words = plain(f"{message.subject} {message.text}")
    return _offers(words) >= 3 and ("!" in words or "http" in words) and not ONE_TO_ONE.search(words)


def is_announcement(message: Message) -> bool:
    """Whether it is worded for many readers, whatever its headers say."""
    opening = plain(message.text[:80])
    if _NOTICE_OPENING.search(opening) or (_GROUP_GREETING.match(opening) and not find_cues(message.text).question):
        return True
    subject = plain(message.subject)
    titled = _NOTICE_SUBJECT.search(subject) or _important(subject) is Matter.MAINTENANCE
    # People write about notices too.
    return bool(titled) and not ONE_TO_ONE.search(plain(f"{message.subject} {message.text}"))


def _offers(words: str) -> int:
    return len(set(_OFFER.findall(words)))


def _important(words: str) -> Matter | None:
    return next((matter for matter, pattern in _IMPORTANT.items() if pattern.search(words)), None)
