"""What is learnt from many turns, after they are stored."""
