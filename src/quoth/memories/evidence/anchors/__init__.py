"""Anchors: the files and symbols that a memory speaks of."""
