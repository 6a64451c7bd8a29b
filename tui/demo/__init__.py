"""The demo, and the playbook that it runs."""
