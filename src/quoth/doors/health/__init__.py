"""What status, stats and doctor report, and heal."""
