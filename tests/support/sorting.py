"""An account that stores invented mail and classifies it, as the daemon does."""

from datetime import timedelta

from tests.support.mails import DATE, OWNER, raw_mail
from triage.classify.classifier import Classifier, Guidance
from triage.db import arrivals, mails
from triage.domain import Label, Owner
from triage.mail.parse import parse
from triage.mail.subjects import is_reply, topic
from triage.settings.sections import ClassifySettings

ME = Owner(address=OWNER, name="Mika Sato 佐藤")
BULK = {"List-Unsubscribe": "<https://example.com/leave>"}


def store(db, raw, account="work"):
    message = parse(raw)
    outgoing = ME.has(message.sender_email)
    arrival = arrivals.Arrival(
        message=message,
        date=message.date,
        fingerprint=arrivals.fingerprint(message, raw, outgoing=outgoing),
        topic=topic(message.subject),
        loose_reply=is_reply(message.subject) and not (message.references or message.in_reply_to),
        outgoing=outgoing,
    )
    with db.write() as connection:
        return mails.get(connection, arrivals.store(connection, account, ME, arrival).id)


class Desk:
    def __init__(self, db, withholds=lambda address: False, encoder=None, **settings):
        self.db = db
        self.now = DATE
        settings = ClassifySettings(**{"audit_share": 0} | settings)
        self.classifier = Classifier(db, settings, "work", lambda: self.now, withholds, encoder)
        self.last = None

    def add(self, hours=6, **fields):
        self.now += timedelta(hours=hours)
        return store(self.db, raw_mail(date=self.now, **fields))

    def receive(self, model=None, guidance=None, **fields):
        self.last = self.add(**fields)
        decision = self.classifier.decide(self.last, ME, guidance or Guidance(), model and model.get("classify"))
        with self.db.write() as connection:
            mails.decide(connection, self.last.id, decision, self.now)
        self.last = self.last.model_copy(update={"decision": decision})
        return decision

    def answer(self, body="Yes, that is fine."):
        asked = self.last.message
        subject = f"Re: {asked.subject}"
        return self.add(sender=OWNER, to=asked.sender_email, subject=subject, in_reply_to=asked.message_id, body=body)

    def correct(self, label):
        decision = self.last.decision.model_copy(update={"label": Label(label), "decided_by": "owner"})
        with self.db.write() as connection:
            mails.decide(connection, self.last.id, decision, self.now, again=True)
