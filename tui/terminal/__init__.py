"""Asking in plain mode: questions are lines on the terminal, between the lines of the output."""
