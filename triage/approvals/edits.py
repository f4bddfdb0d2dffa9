"""Moved to triage.actions.edits."""

from triage.actions.edits import Changes, Invalid, read_time

__all__ = ["Changes", "Invalid", "read_time"]
