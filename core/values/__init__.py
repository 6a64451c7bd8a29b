"""Plain functions on the data of playbooks and results, for any process."""
