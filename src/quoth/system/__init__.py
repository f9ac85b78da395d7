"""This machine: the home folder, settings, git, shell lines, and the worker's client."""
