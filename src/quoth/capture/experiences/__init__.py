"""Experiences: an error, and the steps after which it was gone."""
