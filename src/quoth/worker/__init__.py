"""The one background process of a store."""
