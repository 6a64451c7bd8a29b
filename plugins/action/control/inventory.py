"""add_host and group_by."""

from __future__ import annotations

from typing import Any

from ....core.inventory.addresses import split_port
from ....core.plugin_api.action import AddHost, JoinGroup, Result, TaskContext
from .base import ControlAction, failure

_NOT_VARIABLES = ("name", "hostname", "groupname", "groups")  # Ansible keeps the aliases `host` and `group`


class AddHostAction(ControlAction):
    once_per_batch = True

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        args = dict(args)
        if not isinstance(more := args.pop("_raw_params", {}), dict):
            return failure("Invalid raw parameters passed: add_host needs key=value pairs or a dictionary.")
        args |= more
        address = args.get("name", args.get("hostname", args.get("host")))
        if address is None:
            return failure("name, host or hostname needs to be provided")
        if not _is_name(address):
            return failure(f"Invalid host name {address!r}: it must be text, and not empty.")
        groups = args.get("groupname", args.get("groups", args.get("group"))) or []
        if isinstance(groups, str):
            groups = groups.split(",")
        if not isinstance(groups, list):
            return failure("Groups must be specified as a list.")
        if not all(map(_is_name, groups)):
            return failure(f"Invalid group name in {groups!r}: each must be text, and not empty.")
        groups = list(dict.fromkeys(group.strip() for group in groups))
        name, port = split_port(str(address))
        variables = {key: value for key, value in args.items() if key not in _NOT_VARIABLES}
        if port:
            variables["ansible_ssh_port"] = port
        context.effects.append(AddHost(name, tuple(groups), variables))
        return {"changed": False, "add_host": {"host_name": name, "groups": groups, "host_vars": variables}}


class GroupBy(ControlAction):
    options = frozenset({"key", "parents"})

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        if "key" not in args:
            return failure("the 'key' param is required when using group_by")
        parents = args.get("parents", "all")
        names = [args["key"], *(parents if isinstance(parents, list) else [parents])]
        if not all(map(_is_name, names)):
            return failure(f"Invalid group name in {names!r}: each must be text, and not empty.")
        group, *parents = (name.replace(" ", "-") for name in names)
        context.effects.append(JoinGroup(group, tuple(parents)))
        return {"changed": False, "add_group": group, "parent_groups": parents}


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
