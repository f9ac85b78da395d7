"""The ways in. A door parses, calls one operation and renders; it holds no rules."""
