"""The review queue, and the `@quoth` messages that act on it."""
