"""A calendar file or feed."""
