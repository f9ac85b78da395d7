"""Distillation: a model reads turns, and code checks its answer."""
