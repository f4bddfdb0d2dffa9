"""triage.toml, validated."""

import triage.providers  # noqa: F401  # they declare what an account may hold
from triage.settings.account import AccountSettings
from triage.settings.base import SettingsError
from triage.settings.loading import Settings, default_home, load_settings, parse_settings

__all__ = ["AccountSettings", "Settings", "SettingsError", "default_home", "load_settings", "parse_settings"]
