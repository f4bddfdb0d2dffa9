"""What a card can propose to do. Each kind is one module, which registers itself by subclassing Action."""

from triage.actions import reply, meeting, tool_call  # noqa: F401, I001 - in the order that a model is offered them
from triage.actions.base import Action, actions_of, chained, kinds, steps_of

__all__ = ["Action", "actions_of", "chained", "kinds", "steps_of"]
