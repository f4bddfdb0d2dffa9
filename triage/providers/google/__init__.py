"""What Gmail and Google Calendar share: sign-in, transport, pacing and errors."""
