"""The process in which Ansible's action, lookup, inventory and vars plugins run.

Such plugins expect a process of their own: they may block, change folder, set variables or crash. The sidecar has one
thread and has imported ansible-core; it forks for each session, and kills the fork when the session is closed.
`session.py` is the caller's end. Every other file here runs in the sidecar.
"""
