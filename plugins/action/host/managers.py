"""package, service and dnf: each picks the module that suits the host."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.plugin_loader import module_loader
from ....core.runtime import display
from ....core.values.merge import combine

_DNF_BACKENDS = {"dnf": "dnf", "dnf4": "dnf", "yum": "dnf", "yum4": "dnf", "dnf5": "dnf5"}
_UNUSED_BY_SYSTEMD = ("pattern", "runlevel", "sleep", "arguments", "args")
# These are never looked for in the task's `collections`, as in Ansible.
_BUILTIN = frozenset({"apt", "dnf", "dnf5", "service", "systemd", "systemd_service", "sysvinit"})


class Package(Action):
    supports_async = True

    def run(self, context: TaskContext) -> Result:
        args = dict(context.args)
        manager = str(args.pop("use", "auto"))
        if manager == "auto":
            chosen = context.target_templar.variable("ansible_package_use", None)
            manager = str(chosen or _known_fact(context, "pkg_mgr") or _ask_host(context, "pkg_mgr"))
        if manager in ("auto", "unknown"):
            raise CallboardError(
                "Could not detect a package manager. Try using the 'use' option or setting ansible_package_use."
            )
        module = _full_name(_DNF_BACKENDS.get(manager, manager))
        if not context.has_module(module):
            hint = module_loader.missing(manager).hint
            raise CallboardError(f'Could not find a matching action for the "{manager}" package manager.', hint=hint)
        return context.run_module(module, context.defaults_for(module) | args, own=True)


class Service(Action):
    supports_async = True

    def run(self, context: TaskContext) -> Result:
        args = dict(context.args)
        manager = str(args.pop("use", "auto")).lower()
        if manager == "auto":
            manager = _known_fact(context, "service_mgr") or _ask_host(context, "service_mgr")
        module = _full_name(manager)
        if not context.has_module(module):
            module = _full_name("service")
        if manager == "systemd":
            for name in _UNUSED_BY_SYSTEMD:
                if name in args:
                    del args[name]
                    display.warn(f'Ignoring "{name}" as it is not used in "systemd"')
        defaults = {key: value for key, value in context.defaults_for(module).items() if key != "use"}
        return context.run_module(module, defaults | args, own=True)


class Dnf(Action):
    supports_async = True

    def run(self, context: TaskContext) -> Result:
        args = dict(context.args)
        if "use" in args and "use_backend" in args:
            raise CallboardError("parameters are mutually exclusive: ('use', 'use_backend')")
        backend = str(args.pop("use", None) or args.pop("use_backend", None) or "auto")
        args.pop("use_backend", None)
        if backend in ("auto", "yum"):
            backend = _known_fact(context, "pkg_mgr") or backend
        learnt: Result = {}
        if backend not in _DNF_BACKENDS:
            backend = _ask_host(context, "pkg_mgr")
            learnt = {} if context.delegate else {"ansible_facts": {"pkg_mgr": backend}}
        if backend not in _DNF_BACKENDS:
            message = "Could not detect which major revision of dnf is in use. Set use_backend to dnf4 or dnf5."
            return learnt | {"failed": True, "msg": message}
        result = context.run_module(_full_name(_DNF_BACKENDS[backend]), args, own=True)
        return combine(learnt, result, recursive=True)


def _full_name(manager: str) -> str:
    return f"ansible.legacy.{manager}" if manager in _BUILTIN else manager


def _known_fact(context: TaskContext, name: str) -> str:
    facts: Any = context.target_templar.variables.get("ansible_facts")
    return str(facts.get(name) or "") if isinstance(facts, Mapping) else ""


def _ask_host(context: TaskContext, name: str) -> str:
    result = context.run_module("ansible.legacy.setup", {"gather_subset": f"!all,!min,{name}"})
    if result.get("failed"):
        raise CallboardError(f"Failed to fetch ansible_{name}, which decides the module to run: {result.get('msg')}")
    return str(result.get("ansible_facts", {}).get(f"ansible_{name}", "auto"))
