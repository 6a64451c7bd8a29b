"""Choosing a run: what a project holds, and what a choice selects. Its screen is in `tui/screen/launcher/`."""
