"""The user's files: where they are found, and how they are read."""

from .data_loader import DataLoader

__all__ = ["DataLoader"]
