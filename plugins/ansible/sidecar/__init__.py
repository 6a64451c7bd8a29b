"""The process in which plugins written for Ansible run.

Such plugins expect a process that ends with their task: they may block, change directory, keep state or crash. The
sidecar has one thread and holds the imports that they share; it forks for each task that uses a plugin, and kills the
fork afterwards. `client.py` is the caller's end, and `messages.py` and `references.py` serve both ends. Every other
file here runs in the sidecar.
"""
