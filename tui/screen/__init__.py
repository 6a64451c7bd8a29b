"""The layout, the keys and what they do."""
