"""The process in which Ansible's action, lookup, inventory and vars plugins run.

Such plugins expect a process of their own: they may block, change directory, set variables or crash. The sidecar has
one thread and has imported ansible-core; it forks for each use of a plugin, and kills the fork afterwards.
`client.py` is the caller's end. Every other file here runs in the sidecar.
"""
