"""Forgetting: the only way in which anything is erased."""
