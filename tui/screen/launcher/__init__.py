"""The launcher's screen. Its model is in `tui/launcher/`."""
