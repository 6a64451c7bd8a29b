"""set_fact and set_stats."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, SetStats, SetVariables, TaskContext
from ....core.source import origin_of, trusted
from ....core.templating import is_template
from ....core.values.convert import to_bool
from ....core.values.names import check_variable_name, warn_if_reserved
from .base import ControlAction, failure


class SetFact(ControlAction):
    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        try:
            cacheable = to_bool(args.get("cacheable", False))
        except ValueError as error:
            raise CallboardError(str(error), origin_of(args["cacheable"])) from None
        facts = _with_rendered_names(context, args)
        facts.pop("cacheable", None)
        if not facts:
            return failure("No key/value pairs provided, at least one is required for this action to succeed")
        warn_if_reserved(facts)
        context.effects.append(SetVariables("set_fact", facts, cacheable))
        return {"ansible_facts": facts}


class SetStatsAction(ControlAction):
    options = frozenset({"data", "per_host", "aggregate"})

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        if not isinstance(data := args.get("data", {}), dict):
            return failure("The 'data' option needs to be a dictionary/hash")
        data = _with_rendered_names(context, data)
        per_host, aggregate = _switch(args.get("per_host"), False), _switch(args.get("aggregate"), True)
        context.effects.append(SetStats(data, per_host, aggregate))
        return {"changed": False, "ansible_stats": {"data": data, "per_host": per_host, "aggregate": aggregate}}


def _with_rendered_names(context: TaskContext, values: Mapping[Any, Any]) -> dict[str, Any]:
    named = {}
    for name, value in values.items():
        if is_template(name):
            rendered = context.templar.render(name)
            check_variable_name(rendered)
            name = trusted(rendered, name.origin)  # a valid name holds no template, and the origin is worth keeping
        check_variable_name(name)
        named[name] = value
    return named


def _switch(value: Any, default: bool) -> bool:
    try:
        return default if value is None else to_bool(value)
    except ValueError:
        return False
