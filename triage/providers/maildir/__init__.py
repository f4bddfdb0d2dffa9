"""Mail in local Maildir folders."""
