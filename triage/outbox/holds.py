"""Whether things have moved on since a card was made, so that its approved action must not go out."""

from sqlalchemy import Connection

from triage.actions import Action
from triage.classify.signals import is_automated
from triage.db import cards, mails, outbox
from triage.domain import Card, Label, Mail
from triage.mail.arrival import is_automatic


def reason_to_hold(connection: Connection, card: Card, action: Action, mail: Mail) -> str | None:
    recipients = {to.email for to in action.recipients}
    thread_id = mails.get(connection, mail.id).thread_id
    # Mail that was stored before the card, and is still undecided, has not replaced it yet.
    undecided = [m for m in mails.thread(connection, thread_id) if m.open and m.decision is None and not m.outgoing]
    for other in (*mails.stored_after(connection, thread_id, cards.seen_seq(connection, card.id)), *undecided):
        message = other.message
        if other.outgoing:
            later = not mail.follows(other)
            to_them = not recipients.isdisjoint(to.email for to in message.recipients)
            ours = outbox.is_ours(connection, card.account, message.message_id, other.key)
            if later and to_them and not ours and not is_automatic(message):
                return "you have already replied from elsewhere"
        elif (other.open or other.follows(mail)) and not is_automated(message) and not _ruled_out(other):
            return f"{message.sender or 'someone'} wrote in the thread after this was drafted"
    return None


def _ruled_out(mail: Mail) -> bool:
    return mail.decision is not None and (mail.decision.label, mail.decision.decided_by) == (Label.IGNORE, "rule")
