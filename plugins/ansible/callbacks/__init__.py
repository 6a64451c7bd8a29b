"""Callback plugins written for Ansible: the parent's end. `sidecar/callbacks/` runs them."""
