"""Connecting hosts, and updating quoth."""
