"""Runs callback plugins. One fork serves them all, for a whole run."""
