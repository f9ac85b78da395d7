"""This machine: the home folder, settings, git and the line to the worker."""
