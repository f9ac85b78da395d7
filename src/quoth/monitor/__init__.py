"""A loopback pass-through to one OpenAI-compatible endpoint, which records what passes."""
