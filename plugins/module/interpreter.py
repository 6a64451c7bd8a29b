"""What Ansible says about the Python that runs a host's modules."""

from __future__ import annotations

import shlex

from ...core.errors import CallboardError
from ...core.plugin_api.action import Result, TaskContext
from ...core.runtime import vault_reads
from ...core.templating import OMIT

_FACT = "discovered_interpreter_python"


def open_files_limit(context: TaskContext) -> int:
    """The soft limit on open files that modules are to run under, or 0 to leave it alone."""
    name = "python_module_rlimit_nofile"
    value = context.target_templar.variable(f"ansible_{name}", OMIT)
    if value is OMIT:
        value = context.settings.option(
            [("defaults", "python_module_rlimit_nofile")], ["ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE"]
        )
    try:
        return int(value or 0)
    except (TypeError, ValueError):
        raise CallboardError(f"{name} must be a whole number, not {value!r}.") from None


def python_command(context: TaskContext) -> list[str]:
    """The words that start the host's Python."""
    python, discovered = context.target.interpreter()
    if discovered:
        return [python]
    try:
        return shlex.split(python)
    except ValueError as error:
        raise CallboardError(f"The Python interpreter '{python}' is malformed: {error}.") from None


def with_discovered_interpreter(context: TaskContext, result: Result) -> Result:
    """The first module on a host reports which Python was discovered there. A module cannot claim another."""
    facts = result.get("ansible_facts")
    if isinstance(facts, dict):
        for key in [key for key in facts if key.removeprefix("ansible_").startswith("discovered_interpreter_")]:
            del facts[key]
    if will_report_interpreter(context):
        result["ansible_facts"] = {**(facts if isinstance(facts, dict) else {}), _FACT: context.target.interpreter()[0]}
    return result


def will_report_interpreter(context: TaskContext) -> bool:
    return not _is_known(context) and context.target.interpreter()[1]


def _is_known(context: TaskContext) -> bool:
    variables = context.target_templar.variables
    with vault_reads.apart():  # no fact's value is used
        return _FACT in (variables.get("ansible_facts") or ())
