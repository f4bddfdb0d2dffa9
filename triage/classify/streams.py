"""What earlier decisions in a stream (a list, or else a sender) say about its next mail."""

from collections.abc import Sequence
from typing import Any

from triage.classify.reading import Reading
from triage.classify.signals import Origin
from triage.domain import Decision, Label

_TO_NOTIFY = 2  # like decisions in a row
_ALIKE = 0.25  # the share of words in common


def evidence(reading: Reading, version: str) -> dict[str, Any]:
    """What is kept with a decision, for later mail to be compared with."""
    return {"shape": _shape(reading), "sketch": list(reading.sketch), "preferences": version}


def wanted(reading: Reading, judged: Sequence[Decision]) -> Label | None:
    """What the owner last corrected such a mail of a person to. Other corrections are rules, which memory keeps."""
    if reading.origin is not Origin.PERSON:
        return None
    plain = (each for each in judged if each.decided_by == "owner" and not each.evidence.get("always"))
    return next((each.label for each in plain if each.evidence.get("shape") == _shape(reading)), None)


def outside_of(reading: Reading, correction: Decision | None) -> bool:
    """Whether this is a weightier kind of mail than the one whose correction made a rule to ignore its sender."""
    if correction is None or correction.evidence.get("always"):
        return False
    return correction.evidence.get("shape") != _shape(reading)


def settled(reading: Reading, judged: Sequence[Decision], version: str, to_ignore: int) -> tuple[Label | None, str]:
    """The label that the stream has settled on for such a mail, or None and why the model is needed."""
    if not judged:
        return None, "the stream is new"
    alike = [decision for decision in judged if decision.evidence.get("shape") == _shape(reading)]
    if not alike:
        return None, "this mail is unlike the stream's earlier ones"
    label = alike[0].label
    needed = to_ignore if label is Label.IGNORE else _TO_NOTIFY
    latest = alike[:needed]
    if any(decision.label is not label for decision in latest) or label is Label.RESPOND:
        return None, "such mail has not always been ignored, or always been a notice"
    if len(latest) < needed:
        return None, "the stream has too few decisions on such mail"
    if any(decision.evidence.get("preferences") != version for decision in latest):
        return None, "your triage preferences have changed"
    # People word each mail anew, and a notice hides nothing.
    if not (reading.origin.human and label is Label.NOTIFY) and not any(
        decision.label is label and _worded_alike(reading, decision) for decision in alike
    ):
        return None, "this mail is worded unlike the stream's earlier ones"
    return label, f"the last {needed} such mails of this stream were all decided {label}"


def _worded_alike(reading: Reading, decision: Decision) -> bool:
    """By a bottom-k estimate of the Jaccard similarity of their words."""
    ours, theirs = set(reading.sketch), set(decision.evidence.get("sketch", ()))
    sample = sorted(ours | theirs)[: max(len(ours), len(theirs))]
    return len((ours & theirs).intersection(sample)) >= _ALIKE * len(sample)


def _shape(reading: Reading) -> str:
    parts = [reading.origin.name]
    if reading.theme and reading.theme.important:
        parts.append(reading.theme.name)
    elif reading.alert:
        parts.append("ALERT")
    if reading.personal:
        parts.append("PERSONAL")
    if reading.origin.human and reading.cues.asks:
        parts.append("ASKS")
    return " ".join(parts).lower()
