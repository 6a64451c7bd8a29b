"""Playbooks, read into plays, blocks and tasks."""
