"""What the owner should look at twice before approving."""

from collections.abc import Iterator, Sequence

from triage.actions import Action
from triage.domain import Address, Mail, Message


def recipient_warnings(action: Action, message: Message, thread: Sequence[Mail] = ()) -> list[str]:
    recipients = action.recipients
    known = {address.email for each in (message, *(mail.message for mail in thread)) for address in _everyone(each)}
    warnings = [f"{to.email} was added and is not on this thread." for to in recipients if to.email not in known]
    going_to = {address.email for address in recipients}
    for address in message.reply_to:
        if message.sender and address.domain != message.sender.domain and address.email in going_to:
            warnings.append(
                f"This goes to the Reply-To address {address.email}, on another domain than the sender, "
                f"{message.sender.email}."
            )
    return warnings


def _everyone(message: Message) -> Iterator[Address]:
    yield from (*message.to, *message.cc, *message.reply_to)
    if message.sender:
        yield message.sender
