"""Hints: what quoth adds unasked after the briefing, at a prompt, a file, a command or an error."""
