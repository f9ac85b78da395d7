"""The door for a host's hooks, with one module for the steps of each event."""
