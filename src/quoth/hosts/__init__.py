"""One module per agent host: its hook dialect and its wiring."""
