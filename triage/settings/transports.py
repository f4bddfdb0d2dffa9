"""The former home of these settings, which now live with their providers."""

from triage.providers.folder import FolderSettings
from triage.providers.maildir import MaildirSettings
from triage.providers.smtp import SmtpSettings

__all__ = ["FolderSettings", "MaildirSettings", "SmtpSettings"]
