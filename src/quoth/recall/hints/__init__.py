"""Which sentences of earlier sessions bear on what a session is doing now."""
