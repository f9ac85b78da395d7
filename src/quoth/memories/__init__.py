"""What can be done to a memory, whichever door the request came through."""
