"""Sources of variables for hosts and groups, other than the inventory itself."""

PLUGINS = {"host_group_vars": "host_group_vars:PLUGIN"}
