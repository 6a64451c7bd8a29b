"""In the parent: takes a play's hosts through its tasks, and acts on their results."""
