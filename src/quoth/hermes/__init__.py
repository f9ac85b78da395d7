"""The Hermes Agent door."""
