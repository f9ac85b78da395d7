"""Checks that code makes on a memory: quotes, anchors and file facts."""
