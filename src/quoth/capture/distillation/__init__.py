"""Distillation: a model reads new turns, and code checks what it hands back."""
