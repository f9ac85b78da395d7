"""The REST API: one router for each topic."""
