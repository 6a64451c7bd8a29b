"""The settings of a run, from its flags, `ansible.cfg` and the `ANSIBLE_*` variables."""

from .model import DEFAULT_INVENTORY, Settings

__all__ = ["DEFAULT_INVENTORY", "Settings"]
