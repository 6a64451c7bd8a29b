"""Asking in plain mode: questions are lines on the terminal, between the lines of the output."""

from .asker import TerminalAsker, ask_vault_on_terminal

__all__ = ["TerminalAsker", "ask_vault_on_terminal"]
