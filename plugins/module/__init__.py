"""Modules that the agent runs itself, without Ansible. What one of them lacks goes to the real module."""

PLUGINS = {
    "command": "command:COMMAND",
    "copy": "files:COPY",
    "file": "files:FILE",
    "lineinfile": "files:LINEINFILE",
    "ping": "probes:PING",
    "setup": "probes:SETUP",
    "shell": "command:SHELL",
    "slurp": "files:SLURP",
    "stat": "files:STAT",
}
