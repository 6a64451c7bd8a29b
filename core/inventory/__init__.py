"""Hosts and groups: their sources, their variables, and the patterns that name them."""

from .manager import Inventory, match_in_groups

__all__ = ["Inventory", "match_in_groups"]
