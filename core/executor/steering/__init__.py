"""In the parent: what the operator can switch, hold and confirm during a run."""
