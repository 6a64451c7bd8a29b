"""gather_facts: runs the configured facts modules, one after another."""

from __future__ import annotations

from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.runtime import display
from ....core.runtime.time_limit import TimedOutError
from ....core.values.convert import to_bool
from ....core.values.merge import combine
from ...options.spec import Parameter, Spec
from ..base import failure, without

_SETUP = ("setup", "ansible.builtin.setup", "ansible.legacy.setup")
_ONLY_FOR_SETUP = ("gather_subset", "gather_timeout", "filter")
_DEVICES = ("network_cli", "netconf", "httpapi")  # their facts modules have subsets too
_TIME_LIMIT = Spec({"gather_timeout": Parameter("int")}, ignore_unknown=True)
_GATHERED = ("ansible_facts", "warnings", "deprecations")


class GatherFacts(Action):
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        modules = _modules(context)
        seconds = _seconds_for_each(context, len(modules))
        summary = _Summary()
        for module in modules:
            summary.add(module, _run(context, module, seconds))
        return summary.result()


class _Summary:
    """The modules' results as one. Only those that ran well add facts."""

    def __init__(self) -> None:
        self._merged: Result = {"changed": False, "ansible_facts": {}}
        self._failed: dict[str, Result] = {}
        self._skipped: dict[str, Result] = {}
        self._any_ran = False

    def add(self, module: str, result: Result) -> None:
        if result.get("failed"):
            self._failed[module] = result
        elif result.get("skipped"):
            self._skipped[module] = result
        else:
            self._any_ran = True
            gathered = {key: result[key] for key in _GATHERED if key in result}
            self._merged = combine(self._merged, gathered, recursive=True, list_merge="append_rp")

    def result(self) -> Result:
        result = self._merged
        result["ansible_facts"]["_ansible_facts_gathered"] = True
        if self._skipped:
            result |= {"skipped_modules": self._skipped, "msg": f"No facts from {', '.join(self._skipped)}: skipped."}
        if self._failed:
            causes = [f"{module} failed to execute: {each.get('msg', '')}" for module, each in self._failed.items()]
            result |= {"failed": True, "failed_modules": self._failed, "msg": "\n".join(causes)}
        elif not self._any_ran:
            result["skipped"] = True
        return result


def _modules(context: TaskContext) -> list[str]:
    written = context.templar.variable("ansible_facts_modules", None) or context.settings.facts_modules
    if isinstance(written, str):
        written = written.split(",")
    names = [str(name).strip() for name in written]
    if "smart" not in names:
        return names
    return [*(name for name in names if name != "smart"), _usual_module(context)]


def _usual_module(context: TaskContext) -> str:
    system = context.target_templar.variable("ansible_network_os", None)
    if not system:
        return "ansible.legacy.setup"
    from ...ansible.devices import facts_module  # the bridge to ansible-core, which most runs never need

    return facts_module(str(system))


def _seconds_for_each(context: TaskContext, module_count: int) -> int | None:
    """Where Ansible would run the modules in parallel, gather_timeout is each one's limit."""
    parallel = context.args.get("parallel")
    if parallel is None:
        parallel = context.templar.variable("ansible_facts_parallel", module_count > 1)
    if not to_bool(parallel, strict=False):
        return None
    seconds: int | None = _TIME_LIMIT.parse(context.args)["gather_timeout"]
    return seconds


def _run(context: TaskContext, module: str, seconds: int | None) -> Result:
    args = {name: value for name, value in context.args.items() if value is not None and name != "parallel"}
    if module in _SETUP:  # it heeds gather_timeout itself
        return context.run_module(module, context.defaults_for(module, args) | args)
    if seconds:
        del args["gather_timeout"]
    on_device = context.play_context.connection.rpartition(".")[2] in _DEVICES
    dropped = [name for name in _ONLY_FOR_SETUP if not (on_device and name == "gather_subset")]
    for name in dropped:
        if args.get(name) not in (None, "all", ["all"]):
            display.warn(f"Not passing {name} ({args[name]}) to {module}: it is an option of setup.")
    args = without(args, *dropped)
    args = context.defaults_for(module, args) | args
    if not seconds:
        return context.run_module(module, args)
    try:
        with context.time_limited(seconds) as limited:
            return limited.run_module(module, args)
    except TimedOutError:
        return failure("Timeout exceeded")
