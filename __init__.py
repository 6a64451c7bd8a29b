"""The folders here install as `callboard.core`, `callboard.tui`, `callboard.plugins` and `callboard.themes`."""
