"""Connections over the system's ssh, so that ~/.ssh/config, jump hosts and key agents just work."""
