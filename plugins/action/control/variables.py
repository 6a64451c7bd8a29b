"""set_fact and set_stats."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.plugin_api.action import Result, SetStats, SetVariables, TaskContext
from ....core.source import trusted
from ....core.templating import is_template
from ....core.values.names import check_variable_name, warn_if_reserved
from ...options.common import LENIENT_OFF, OFF
from ...options.conversions import LENIENT_BOOL, dictionary
from ...options.spec import Parameter, Spec
from ..base import ControlAction, Options, failure, without


class SetFact(ControlAction):
    spec = Spec({"cacheable": OFF}, ignore_unknown=True)

    def act(self, context: TaskContext, options: Options) -> Result:
        facts = without(_with_rendered_names(context, context.args), "cacheable")
        if not facts:
            return failure("set_fact needs at least one variable to set, as `name: value`.")
        warn_if_reserved(facts)
        context.effects.append(SetVariables("set_fact", facts, options["cacheable"]))
        return {"ansible_facts": facts}


class SetStatsAction(ControlAction):
    spec = Spec(
        {"data": Parameter(dictionary, default={}), "per_host": LENIENT_OFF, "aggregate": Parameter(LENIENT_BOOL)}
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        data = _with_rendered_names(context, options["data"])
        per_host = options["per_host"]
        aggregate = options["aggregate"] is not False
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
