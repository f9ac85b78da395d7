"""What decides a request: who is calling, in which project, and what they may read."""
