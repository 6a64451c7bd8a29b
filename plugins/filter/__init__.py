"""Ansible's builtin filters. Those that only Jinja defines are served by `standard`."""

from .names import PLUGINS

__all__ = ["PLUGINS"]
