"""The fact `discovered_interpreter_python`."""

from __future__ import annotations

from ...core.plugin_api.action import Result, TaskContext

_FACT = "discovered_interpreter_python"


def with_discovered_interpreter(context: TaskContext, result: Result) -> Result:
    """The first module on a host reports which Python was discovered there. A module cannot claim another."""
    facts = result.get("ansible_facts")
    if isinstance(facts, dict):
        for key in [key for key in facts if key.removeprefix("ansible_").startswith("discovered_interpreter_")]:
            del facts[key]
    path, discovered = context.target.interpreter()
    if discovered and _FACT not in (context.target_templar.variables.get("ansible_facts") or ()):
        result["ansible_facts"] = {**(facts if isinstance(facts, dict) else {}), _FACT: path}
    return result
