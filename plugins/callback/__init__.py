"""Listeners that turn a run's events into text: Ansible's default format, JSON Lines and the closing summary."""
