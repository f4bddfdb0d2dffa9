"""The graph on the demo's mailbox, for LangGraph Studio. config/langgraph.json points here."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from zoneinfo import ZoneInfo

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel, Field

from triage.actions.edits import Changes
from triage.agent.graph import Nodes, build_graph
from triage.approvals import lifecycle
from triage.approvals.service import Approvals
from triage.context.history import State
from triage.db import cards, mails
from triage.demo.home import make_home
from triage.domain import NotFound, system_clock
from triage.settings import load_settings
from triage.worker.services import open_services

_home = Path(tempfile.mkdtemp(prefix="triage-studio-"))
_model, _base_url = os.environ.get("TRIAGE_STUDIO_MODEL"), os.environ.get("TRIAGE_STUDIO_BASE_URL")
make_home(_home, system_clock(), ZoneInfo("UTC"), _model, _base_url)
_settings = load_settings(_home).model_copy(update={"undo_seconds": 0, "database": None})
_kept_open = ExitStack()
_services = _kept_open.enter_context(open_services(_settings))
_services.sync("demo").catch_up()
_approvals = Approvals(_services.db, _settings)


class Choice(BaseModel):
    subject: str = Field("Pilot review", description="Words from the subject of one of the demo's mails.")


class StudioNodes(Nodes):
    def review(self, state: State) -> None:
        """Resume with "accept", "ignore", {"body": ...} to edit, or any other text as feedback."""
        card = _approvals.card(state["card"] or "")
        answer = interrupt(card.proposal.model_dump(mode="json"))
        if isinstance(answer, dict):
            card = _approvals.edit(card.id, Changes.model_validate(answer))
        elif answer in ("accept", "ignore"):
            card = getattr(_approvals, answer)(card.id)
        else:
            card = _approvals.feedback(card.id, str(answer))
        with _services.db.write() as connection:
            lifecycle.take_verdict(connection, card, system_clock())


def choose(state: Choice) -> State:
    with _services.db.write() as connection:
        found = mails.shared_with(connection, "demo", (), state.subject, limit=10)
        mail = next((mail for mail in found if not mail.outgoing), None)
        if mail is None:
            raise NotFound(f"no demo mail matches {state.subject!r}")
        for card in cards.of_mail(connection, mail.id):
            if card.live:
                lifecycle.retire(connection, card, "retired by a new run", system_clock())
        mails.start_next_run(connection, mail.id)
    return {"account": "demo", "mail_id": mail.id, "run": mail.run + 1, "card": None, "history": {}}


_builder = StateGraph(State, input_schema=Choice)
_builder.add_node("choose", choose, input_schema=Choice)
_builder.add_node("triage", build_graph(_services.of_account, kind=StudioNodes))
_builder.add_edge(START, "choose")
_builder.add_edge("choose", "triage")
graph = _builder.compile()
