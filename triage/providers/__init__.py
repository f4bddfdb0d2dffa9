"""Where mail and calendars live: one module or folder for each provider."""
