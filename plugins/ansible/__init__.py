"""The bridge to the modules and plugins written for Ansible. Only this package imports ansible-core, and lazily."""
