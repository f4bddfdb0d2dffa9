"""An invented mailbox and calendar, dated from today, for trying Triage."""
