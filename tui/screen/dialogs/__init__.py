"""Everything that takes the focus to ask the operator something."""
