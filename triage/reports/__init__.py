"""What the owner reads but does not approve: status, the digest and lists of mail."""
