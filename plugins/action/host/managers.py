"""package, service and dnf: each picks the module that suits the host."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ....core.plugin_loader import module_loader
from ....core.runtime import display
from ....core.values.merge import combine
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options, without

_DNF_BACKENDS = {"dnf": "dnf", "dnf4": "dnf", "yum": "dnf", "yum4": "dnf", "dnf5": "dnf5"}
_NAME_ONE = "Set use_backend to dnf4 or dnf5."
_UNUSED_BY_SYSTEMD = ("pattern", "runlevel", "sleep", "arguments", "args")
# These are never looked for in the task's `collections`, as in Ansible.
_BUILTIN = frozenset({"apt", "dnf", "dnf5", "service", "systemd", "systemd_service", "sysvinit"})


class _Choice(Struct, frozen=True):
    module: str
    unused_options: tuple[str, ...] = ()  # dropped, with a warning
    facts: dict[str, str] = {}  # learnt on the way, and worth keeping


class _ModulePicker(CheckedAction):
    """The spec has the options that pick the module. All others are the module's."""

    supports_async = True
    rehearsable = True

    @abstractmethod
    def pick(self, context: TaskContext, options: Options) -> _Choice: ...

    def defaults(self, context: TaskContext, module: str) -> dict[str, Any]:
        return context.defaults_for(module, {"use", *context.args})

    def act(self, context: TaskContext, options: Options) -> Result:
        choice = self.pick(context, options)
        for name in choice.unused_options:
            if name in context.args:
                display.warn(f'Ignoring "{name}": {choice.module} has no such option.')
        args = without(context.args, *self.spec.names, *choice.unused_options)
        result = context.run_module(choice.module, self.defaults(context, choice.module) | args, own=True)
        if choice.facts:
            return combine({"ansible_facts": choice.facts}, result, recursive=True)
        return result


class Package(_ModulePicker):
    spec = Spec({"use": Parameter(default="auto")}, ignore_unknown=True)

    def pick(self, context: TaskContext, options: Options) -> _Choice:
        manager: str = options["use"]
        if manager == "auto":
            manager = str(context.target_templar.variable("ansible_package_use", None) or _fact(context, "pkg_mgr"))
        if manager in ("auto", "unknown"):
            hint = "Name it in the option `use`, or in the variable ansible_package_use."
            raise CallboardError("Could not detect a package manager.", hint=hint)
        module = _full_name(_DNF_BACKENDS.get(manager, manager))
        if not context.has_module(module):
            hint = module_loader.missing(manager).hint
            raise CallboardError(f'There is no module for the package manager "{manager}".', hint=hint)
        return _Choice(module)


class Service(_ModulePicker):
    spec = Spec({"use": Parameter(default="auto")}, ignore_unknown=True)

    def pick(self, context: TaskContext, options: Options) -> _Choice:
        wanted: str = options["use"].lower() or "service"
        if wanted == "auto":
            wanted = _fact(context, "service_mgr")
        match wanted:
            case "systemd" if context.has_module(_full_name("systemd")):
                return _Choice(_full_name("systemd"), unused_options=_UNUSED_BY_SYSTEMD)
            case manager if context.has_module(_full_name(manager)):
                return _Choice(_full_name(manager))
        return _Choice(_full_name("service"))


class Dnf(_ModulePicker):
    spec = Spec(
        {"use": Parameter(default="auto"), "use_backend": Parameter(default="auto")},
        exclusive=[("use", "use_backend")],
        ignore_unknown=True,
    )

    def defaults(self, context: TaskContext, module: str) -> dict[str, Any]:
        return {}  # the task's own name is `dnf`, so they are among its arguments already

    def pick(self, context: TaskContext, options: Options) -> _Choice:
        wanted = options["use"] if "use" in context.args else options["use_backend"]
        match wanted, _known_fact(context, "pkg_mgr"):
            case "yum", "":
                raise CallboardError("`yum` names no version of dnf, and the host has no facts yet.", hint=_NAME_ONE)
            case "auto" | "yum", known if known in _DNF_BACKENDS:
                return _Choice(_dnf_module(known))
            case named, _ if named in _DNF_BACKENDS and named != "yum":
                return _Choice(_dnf_module(named))
        found = _ask_host(context, "pkg_mgr")
        facts = {} if context.delegate else {"pkg_mgr": found}
        if found not in _DNF_BACKENDS:
            raise _NotDnfError(found, facts)
        return _Choice(_dnf_module(found), facts=facts)


class _NotDnfError(CallboardError):
    def __init__(self, manager: str, facts: dict[str, str]) -> None:
        super().__init__(f"The host's package manager is {manager}, not a version of dnf.", hint=_NAME_ONE)
        self._facts = facts

    def as_result(self) -> Result:
        return super().as_result() | {"ansible_facts": self._facts}


def _dnf_module(backend: str) -> str:
    return _full_name(_DNF_BACKENDS[backend])


def _full_name(manager: str) -> str:
    return f"ansible.legacy.{manager}" if manager in _BUILTIN else manager


def _fact(context: TaskContext, name: str) -> str:
    return _known_fact(context, name) or _ask_host(context, name)


def _known_fact(context: TaskContext, name: str) -> str:
    facts: Any = context.target_templar.variables.get("ansible_facts")
    return str(facts.get(name) or "") if isinstance(facts, Mapping) else ""


def _ask_host(context: TaskContext, name: str) -> str:
    result = context.run_module("ansible.legacy.setup", {"gather_subset": f"!all,!min,{name}"})
    if result.get("failed"):
        raise CallboardError(f"Failed to fetch ansible_{name}, which decides the module to run: {result.get('msg')}")
    return str(result.get("ansible_facts", {}).get(f"ansible_{name}", "auto"))
