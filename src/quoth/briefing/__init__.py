"""What to tell a session, within which budget."""
