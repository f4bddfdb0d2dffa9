"""What the planners and the actions know of one mail: its account, its thread, free times and preferences."""
