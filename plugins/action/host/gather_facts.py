"""gather_facts: runs the configured facts modules, one after another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core import display
from ....core.plugin_api.action import Action, Result, TaskContext

_SETUP = ("setup", "ansible.builtin.setup", "ansible.legacy.setup")
_ONLY_FOR_SETUP = ("gather_subset", "gather_timeout", "filter")


class GatherFacts(Action):
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        results = {name: context.run_module(name, _arguments(context, name)) for name in _modules(context)}
        failed = {name: each for name, each in results.items() if each.get("failed")}
        skipped = {name: each for name, each in results.items() if each.get("skipped") and name not in failed}
        result: Result = {"changed": False, "ansible_facts": {}}
        for name, each in results.items():
            if name not in failed and name not in skipped:
                result = _merge(
                    result, {key: each[key] for key in ("ansible_facts", "warnings", "deprecations") if key in each}
                )
        if skipped:
            result.update(msg=f"The following modules were skipped: {', '.join(skipped)}.", skipped_modules=skipped)
            if len(skipped) == len(results):
                result["skipped"] = True
        if failed:
            causes = " ".join(str(each.get("msg", "")) for each in failed.values())
            message = f"The following modules failed to execute: {', '.join(failed)}. {causes}".strip()
            result.update(failed=True, msg=message, failed_modules=failed)
        result["ansible_facts"]["_ansible_facts_gathered"] = True
        return result


def _modules(context: TaskContext) -> list[str]:
    names = context.templar.variable("ansible_facts_modules", None) or context.settings.facts_modules
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else [str(name) for name in names]
    return [name for name in names if name != "smart"] + ["ansible.legacy.setup"] * ("smart" in names)


def _arguments(context: TaskContext, module: str) -> dict[str, Any]:
    args = {key: value for key, value in context.args.items() if value is not None and key != "parallel"}
    if module not in _SETUP:
        for name in _ONLY_FOR_SETUP:
            value = args.pop(name, None)
            if value is not None and value not in ("all", ["all"]):
                display.warn(f"Not passing {name} ({value}) to {module}: it is an option of setup.")
    return context.defaults_for(module) | args


def _merge(low: Mapping[str, Any], high: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(low)
    for key, value in high.items():
        old = merged.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            value = _merge(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            value = [element for element in old if element not in value] + value
        merged[key] = value
    return merged
