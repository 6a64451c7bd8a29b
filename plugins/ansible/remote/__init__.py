"""Runs Ansible modules and async jobs on a host."""
