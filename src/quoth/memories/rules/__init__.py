"""Rules that a host enforces before a tool runs."""
