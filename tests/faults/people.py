"""Those who write to the owner, the model that drafts, and the owner, who keeps a note of everything approved."""

import itertools
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.support.mails import raw_mail
from triage.actions.edits import Changes, Invalid
from triage.approvals.records import CardRecord
from triage.approvals.service import Stale
from triage.domain import Priority, system_clock

PRIVATE = "marzipan"  # in every mail and draft, and to be in no log
ASKS, MEETS, TELLS = "Could you confirm", "Shall we talk over", "For your records"
CLASH = "no longer free"
RIVALS = 3  # the meetings that the owner moves to one hour


class Hours:
    """Gives out hours that nothing else has been given, with room between them."""

    def __init__(self):
        self._first = system_clock().replace(minute=0, second=0, microsecond=0) + timedelta(days=40)
        self._serial = itertools.count()

    def take(self):
        return f"{self._first + timedelta(hours=6 * next(self._serial)):%Y-%m-%dT%H:%M}"


class Correspondents:
    def __init__(self, world, hours, chance, meetings):
        """`meetings` is their share of the mail to an account that has a calendar."""
        self._world, self._hours, self._chance, self._meetings = world, hours, chance, meetings
        self._serial = itertools.count()
        self._asked = []

    def write(self, account):
        number, kind = next(self._serial), self._chance.random()
        fields = {"sender": f"person{number}@example.com", "subject": f"The {PRIVATE} order {number}"}
        if account in self._world.calendars and self._chance.random() < self._meetings:
            fields["body"] = f"{MEETS} order {number} in slot {self._hours.take()}?"
            fields["cc"] = f"colleague{number}@example.com" if kind < 0.4 else None
        elif kind < 0.7:
            if kind < 0.07 and self._asked:  # which replaces a waiting draft, or holds an approved one
                account, earlier = self._chance.choice(self._asked[-4:])
                fields = {"sender": earlier["sender"], "subject": f"Re: {earlier['subject']}"}
                fields["in_reply_to"] = earlier["message_id"]
            fields["body"] = f"{ASKS} the {PRIVATE} order, number {number}?"
            self._asked.append((account, fields))
        elif kind < 0.85:
            fields["body"] = f"{TELLS}: {PRIVATE} order {number} has left."
        else:
            fields |= {"body": f"Our {PRIVATE} sale.", "headers": {"List-Unsubscribe": "<https://example.net/leave>"}}
        fields |= {"to": f"{account}@example.org", "message_id": f"<mail{number}@example.com>", "date": system_clock()}
        self._world.apps[account].put("inbox", raw_mail(**fields))
        self._world.delivered[account].append(fields["message_id"])


def model_script(serial, request):
    """Sorts by the wording, proposes the meetings that are asked for, and gives each draft a reference of its own."""
    if request.tools:
        if "The reply was sent" in request.text or "meeting is booked" in request.messages[-1].text:
            return [("done", {})]
        asked = re.search(rf"{MEETS} order (\d+) in slot ([\dT:-]+)", request.text)
        if asked and "Error:" not in request.text:
            return [("schedule_meeting", {"title": f"The {PRIVATE} talk {asked[1]}", "start": asked[2], "minutes": 60})]
        return [("write_email", {"body": f"Yes, the {PRIVATE} is on its way. Draft-{next(serial)}."})]
    if "operations" in request.schema["properties"]:
        return {"operations": []}
    newest = request.text.rpartition("Newest mail:")[2]
    label = "respond" if ASKS in newest or MEETS in newest else "notify" if TELLS in newest else "ignore"
    return {"reason": "Scripted.", "label": label, "urgent": False}


@dataclass(frozen=True)
class Approval:
    card: CardRecord  # as the owner saw it
    proposal: object  # with the owner's changes

    @property
    def accepts_a_clash(self):
        return says_clash(self.card) and self.proposal.start == self.card.proposal.start


def says_clash(card):
    return any(CLASH in text for text in (card.reason, *card.warnings))


class Owner:
    def __init__(self, world, hours, chance, rivalry):
        """`rivalry` is the share of meetings that are kept back, to be moved to the same hour as others."""
        self._world, self._hours, self._chance, self.rivalry = world, hours, chance, rivalry
        self._approvals = world.approvals
        self._serial = itertools.count()
        self._kept_back = defaultdict(list)
        self.seen = {}
        self.approved = []
        self.rivalries = 0

    def go_through_the_inbox(self):
        """Deal with every waiting card, and return how many there were."""
        with self._world.database_is_up:
            waiting = [CardRecord.listed(listed) for listed in self._approvals.waiting()]
        for card in waiting:
            is_new = card.id not in self.seen
            self.seen[card.id] = card
            with self._world.database_is_up, suppress(Stale):
                if card.kind == "meeting" and is_new and self._keeps_back(card):
                    self._kept_back[card.account].append(card)
                    self._move_to_one_hour(self._kept_back[card.account])
                elif not (self.rivalry and card in self._kept_back[card.account]):
                    self._decide(card, self._chance.random())
        return len(waiting)

    def _keeps_back(self, card):
        return card.priority < Priority.TROUBLE and self._chance.random() < self.rivalry

    def _move_to_one_hour(self, cards):
        if len(cards) == RIVALS:
            hour = self._hours.take()
            self.rivalries += 1
            while cards:
                with suppress(Stale):
                    self._move(cards.pop(), hour)

    def _decide(self, card, roll):
        if card.kind == "question":  # the calendar could not be read
            self._approvals.feedback(card.id, "That suits me.")
        elif card.kind == "notice" or roll < 0.05:
            self._approvals.ignore(card.id)
        elif card.kind == "meeting" and says_clash(card) and roll < 0.7:
            self._move(card, self._hours.take())
        elif card.kind == "meeting":
            self._accept(card, undo=roll > 0.95)
        elif roll < 0.1:
            self._approvals.feedback(card.id, "Be brief.")
        elif roll < 0.3 or card.priority == Priority.TROUBLE:  # new words, so that a second try can be told apart
            body = f"The {PRIVATE} leaves today. Edit-{next(self._serial)}."
            self._approvals.edit(card.id, Changes(body=body))
            self.approved.append(Approval(card, card.proposal.model_copy(update={"body": body})))
        else:
            self._accept(card, undo=roll < 0.4)

    def _accept(self, card, undo):
        self._approvals.accept(card.id)
        self.approved.append(Approval(card, card.proposal))
        if undo:
            self._approvals.undo(card.id)
            self.approved.pop()
            self._approvals.ignore(card.id)

    def _move(self, card, hour):
        start = datetime.fromisoformat(f"{hour}Z")
        try:
            self._approvals.edit(card.id, Changes(start=hour))
        except Invalid:  # by a clock that is ahead, the hour has passed
            self._approvals.ignore(card.id)
        else:
            moved = {"start": start, "end": start + timedelta(minutes=card.proposal.minutes)}
            self.approved.append(Approval(card, card.proposal.model_copy(update=moved)))
