"""Runs Ansible modules on a host."""
