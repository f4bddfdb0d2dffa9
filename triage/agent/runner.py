"""Advancing a mail's run as far as it can go. It reads where the run stands, so it is safe to call at any time."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command

from triage.agent.graph import Graph
from triage.agent.services import AccountServices
from triage.agent.state import State
from triage.approvals import lifecycle
from triage.db import accounts, cards, mails, outbox
from triage.domain import Card, CardStatus, Mail

_NODES_A_CALL = 400  # far above what the caps on planning allow


def advance(graph: Graph, services: AccountServices, mail_id: str) -> None:
    waits_on = _run(graph, services, mail_id)
    # A worker that woke after it was taken over can leave a checkpoint that leads past the owner's card.
    if (owed := _owed_card(services, mail_id)) and owed.id != waits_on:
        _run(graph, services, mail_id)


def _run(graph: Graph, services: AccountServices, mail_id: str) -> str | None:
    """Returns the card that the run now waits on."""
    saver = graph.checkpointer
    assert isinstance(saver, BaseCheckpointSaver)
    config: RunnableConfig = {"configurable": {"thread_id": mail_id}, "recursion_limit": _NODES_A_CALL}
    with services.db.read() as connection:
        mail = mails.get(connection, mail_id)
    owed = _owed_card(services, mail_id)

    snapshot = graph.get_state(config)
    waits_on = snapshot.values.get("card") if snapshot.interrupts else None
    if snapshot.values and (
        not snapshot.tasks or snapshot.values["run"] != mail.run or (waits_on and owed and owed.id != waits_on)
    ):
        saver.delete_thread(mail_id)  # it is finished, or a correction or a woken worker has outdated it
        snapshot = graph.get_state(config)

    if not snapshot.values:
        if not (owed or mail.open or (mail.decision is None and not mail.outgoing)):
            return None
        # Until the first card nothing happens that is not safe to repeat, so one checkpoint at the end is enough.
        interrupts = graph.invoke(_start(mail, owed), config, durability="exit").get("__interrupt__", ())
    elif not (interrupts := snapshot.interrupts):
        interrupts = graph.invoke(None, config, durability="sync").get("__interrupt__", ())

    while interrupts and not _still_waiting(services, interrupts[0].value["card"]):
        resume: Command[Any] = Command(resume={interrupts[0].id: True})
        interrupts = graph.invoke(resume, config, durability="sync").get("__interrupt__", ())
    if not interrupts:
        saver.delete_thread(mail_id)
    return interrupts[0].value["card"] if interrupts else None


def _owed_card(services: AccountServices, mail_id: str) -> Card | None:
    """The card that a run must be at, whatever its checkpoint says."""
    with services.db.read() as connection:
        made = cards.of_mail(connection, mail_id)
        being_sent = outbox.under_way(connection, mail_id) if any(card.approved for card in made) else None
    return next((card for card in made if card.live or card.id == being_sent), None)


def _start(mail: Mail, card: Card | None) -> State:
    return {"account": mail.account, "mail_id": mail.id, "run": mail.run, "card": card.id if card else None}


def _still_waiting(services: AccountServices, card_id: str) -> bool:
    with services.db.read() as connection:
        card = cards.get(connection, card_id)
    if card.status == CardStatus.DECIDED:
        with services.db.write() as connection:
            accounts.lock(connection, services.account)
            card = lifecycle.take_verdict(connection, cards.get(connection, card_id), services.clock())
    return card.live
