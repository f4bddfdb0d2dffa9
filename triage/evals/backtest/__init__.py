"""Replaying a mailbox's past: how Triage would have done on it."""

from triage.evals.backtest.report import Report, describe, render_page
from triage.evals.backtest.sources import from_mailbox, from_path

__all__ = ["Report", "describe", "from_mailbox", "from_path", "render_page"]
