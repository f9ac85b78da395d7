"""Habits: what recurs across a project's sessions, found by counting and with no model."""
