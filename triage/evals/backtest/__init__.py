"""Replaying a mailbox's past: how Triage would have done on it."""
