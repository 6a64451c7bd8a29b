"""add_host and group_by."""

from __future__ import annotations

from typing import Any

from ....core.inventory.addresses import split_port
from ....core.plugin_api.action import AddHost, JoinGroup, Result, TaskContext
from ...options.conversions import dictionary
from ...options.spec import Parameter, Spec
from ..base import ControlAction, Options, failure, without

_NOT_VARIABLES = ("name", "hostname", "groupname", "groups")  # `host` and `group` become variables too


def name(value: object) -> str:
    """As a type: the name of a host or a group."""
    if not isinstance(value, str) or not value.strip():
        raise TypeError(f"{value!r} must be text, and not empty")
    return value


def names(value: object) -> list[str]:
    """As a type: one name, or a list of them."""
    if isinstance(value, list):
        return [name(item) for item in value]
    return [name(value)]


def group_names(value: object) -> list[str]:
    """As a type: like `names`, but commas also separate them, and there may be none."""
    if not value:
        return []
    written = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(group.strip() for group in names(written)))


# Of several names for one option, the last here wins.
_NEW_HOST = Spec(
    {
        "host": Parameter(name, required=True, aliases=("hostname", "name")),
        "group": Parameter(group_names, default=(), aliases=("groups", "groupname")),
    },
    ignore_unknown=True,
)


class AddHostAction(ControlAction):
    once_per_batch = True
    spec = Spec({"_raw_params": Parameter(dictionary, default={})}, ignore_unknown=True)  # add_host: "{{ more }} a=1"

    def act(self, context: TaskContext, options: Options) -> Result:
        args = options["_raw_params"] | without(context.args, "_raw_params")
        checked = _NEW_HOST.check(args)
        if checked.errors:
            return failure(checked.errors[0], "(`host` is also called `name`, and `group` is also `groups`.)")
        host = _new_host(checked.values["host"], checked.values["group"], without(args, *_NOT_VARIABLES))
        context.effects.append(host)
        added = {"host_name": host.name, "groups": list(host.groups), "host_vars": host.variables}
        return {"changed": False, "add_host": added}


def _new_host(address: str, groups: list[str], variables: dict[str, Any]) -> AddHost:
    host, port = split_port(str(address))
    from_address = {"ansible_ssh_port": port} if port else {}
    return AddHost(host, tuple(groups), variables | from_address)


class GroupBy(ControlAction):
    spec = Spec({"key": Parameter(name, required=True), "parents": Parameter(names, default="all")})

    def act(self, context: TaskContext, options: Options) -> Result:
        group = options["key"].replace(" ", "-")
        parents = [parent.replace(" ", "-") for parent in options["parents"]]
        context.effects.append(JoinGroup(group, tuple(parents)))
        return {"changed": False, "add_group": group, "parent_groups": parents}
