"""Invented threads of any length, and the same mails as separate threads."""

from datetime import timedelta

from tests.support.mails import OWNER, raw_mail

_KINDS = {
    "question": {"body": "Could you check line {number} for me?"},
    "notice": {"body": "FYI, line {number} went out."},
    "alert": {"sender": "no-reply@status.example", "body": "Outage: node {number} is down."},
}
# What comes in turn. An "answer" is the owner's, to the mail before it.
SHAPES = {
    "questions": ["question"],
    "notices": ["notice"],
    "alerts": ["alert"],
    "mixed": ["alert", "question", "alert", "notice"],
    "answered": ["alert", "question", "answer"],
}


def mails_of(shape, count, start, *, threaded=True, references=True, people=300, name="t"):
    """Each as (Maildir folder, bytes, date), a second apart. References name every earlier mail of the thread."""
    ids, sender = [], None
    for number in range(count):
        kind = SHAPES[shape][number % len(SHAPES[shape])]
        if not threaded and kind != "answer":
            ids, subject = [], f"Release {name}{number}"
        elif not ids:
            subject = f"Release {name}"
        fields = {"sender": OWNER, "to": sender, "body": "Done."} if kind == "answer" else _KINDS[kind]
        fields = {"sender": f"person{number % people}@{name}.example"} | fields
        sender, date = fields["sender"], start + timedelta(seconds=number)
        fields |= {"body": fields["body"].format(number=number), "subject": f"Re: {subject}" if ids else subject}
        raw = raw_mail(date=date, message_id=f"<{number:048}@{name}.invented.example>", **fields)
        if ids and references:  # Written by hand: `email` takes long to fold such a header.
            raw = "In-Reply-To: {}\r\nReferences: {}\r\n".format(ids[-1], "\r\n ".join(ids)).encode() + raw
        ids.append(f"<{number:048}@{name}.invented.example>")
        yield ".Sent" if kind == "answer" else "", raw, date
