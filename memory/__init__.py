"""Long-term memory: small preferences, each with a scope, a source and a history, on LangGraph's store.

    store = open_memory("sqlite:///triage.sqlite", languages, models_dir=Path("models"), embedding_model=None)
    memory = store.account("work")

    recall = memory.recall(["reply", "background"], Situation(sender="ann@example.org", text="Lunch?"))
    recall.text          # for a prompt; at most recall.PROMPT_LIMIT characters
    recall.sign_off      # typed values are for code to apply, whichever kinds were asked for

    memory.learn(Event(id="v1", kind="feedback", at=now, words="Sign off with Cheers"), advisor=None)
    memory.observe_sent([SentMail(...)])
    memory.recently_learned()     # each Change can be given back to memory.undo(change.ref)

`Memory` also has what the command line offers, and `tidy` and `expire_examples` for a schedule. `fill` puts names
into a greeting or sign-off. Whatever the owner can act on is raised as a `MemoryFault`.
"""

from memory.embedding import EmbeddingStatus
from memory.names import first_name
from memory.preference import KINDS, Change, Kind, Label, MemoryFault, Preference, Revision, Value
from memory.salutations import fill
from memory.store import Memory, MemoryStore, open_memory
from memory.types import Advisor, Event, Recall, Rule, SentMail, Situation, WorkingHours

__all__ = [
    "KINDS",
    "Advisor",
    "Change",
    "EmbeddingStatus",
    "Event",
    "Kind",
    "Label",
    "Memory",
    "MemoryFault",
    "MemoryStore",
    "Preference",
    "Recall",
    "Revision",
    "Rule",
    "SentMail",
    "Situation",
    "Value",
    "WorkingHours",
    "fill",
    "first_name",
    "open_memory",
]
