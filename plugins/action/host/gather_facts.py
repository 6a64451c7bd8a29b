"""gather_facts: runs the configured facts modules, one after another."""

from __future__ import annotations

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.runtime import display
from ....core.runtime.time_limit import TimedOutError
from ....core.values.merge import combine
from .arguments import failure, flag

_SETUP = ("setup", "ansible.builtin.setup", "ansible.legacy.setup")
_ONLY_FOR_SETUP = ("gather_subset", "gather_timeout", "filter")


class GatherFacts(Action):
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        modules = _modules(context)
        results = {name: _run(context, name, is_alone=len(modules) == 1) for name in modules}
        failed = {name: each for name, each in results.items() if each.get("failed")}
        skipped = {name: each for name, each in results.items() if each.get("skipped") and name not in failed}
        result: Result = {"changed": False, "ansible_facts": {}}
        for name, each in results.items():
            if name not in failed and name not in skipped:
                gathered = {key: each[key] for key in ("ansible_facts", "warnings", "deprecations") if key in each}
                result = combine(result, gathered, recursive=True, list_merge="append_rp")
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
    if "smart" not in names:
        return names
    if system := context.target_templar.variable("ansible_network_os", None):
        raise CallboardError(f"Network devices are not supported (ansible_network_os is {system}).")
    return [name for name in names if name != "smart"] + ["ansible.legacy.setup"]


def _run(context: TaskContext, module: str, *, is_alone: bool) -> Result:
    args = {key: value for key, value in context.args.items() if value is not None}
    # Where Ansible would run the modules as parallel jobs, gather_timeout is each job's limit.
    parallel = args.pop("parallel", context.templar.variable("ansible_facts_parallel", not is_alone))
    seconds = args.get("gather_timeout") if flag({"parallel": parallel}, "parallel", False) else None
    if module in _SETUP:
        return context.run_module(module, context.defaults_for(module) | args)
    for name in _ONLY_FOR_SETUP:
        value = args.pop(name, None)
        if value not in (None, "all", ["all"]) and not (name == "gather_timeout" and seconds):
            display.warn(f"Not passing {name} ({value}) to {module}: it is an option of setup.")
    args = context.defaults_for(module) | args
    if not seconds:
        return context.run_module(module, args)
    if not str(seconds).isdigit():
        raise CallboardError(f"gather_timeout must be a whole number of seconds, not '{seconds}'.")
    try:
        with context.time_limited(int(seconds)) as bounded:
            return bounded.run_module(module, args)
    except TimedOutError:
        return failure("Timeout exceeded")
