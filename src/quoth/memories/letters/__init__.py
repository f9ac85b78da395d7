"""Letters between agents, and the board."""
