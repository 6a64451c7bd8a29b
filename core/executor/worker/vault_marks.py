"""How a job that read a vault value passes that on, and how a task inherits it from a vaulted file."""

from __future__ import annotations

from ...playbook.model import Task
from ...plugin_api.action import SetVariables
from ...runtime import vault_reads
from ...source import origin_of
from ...variables import facts
from ..protocol.report import JobReport, StoreFacts

_OUR_OWN_FACT = "discovered_interpreter_python"


def is_written_in_vault(task: Task) -> bool:
    """Whether the task, or a keyword that it inherits, stands in a vaulted file or was rendered from a vault value."""
    scope = task.scope
    if scope.vaulted:
        return True
    if not vault_reads.names:
        return False
    inherited = [*scope.when, *scope.environment, *scope.module_defaults.values()]
    for values in scope.keywords.values():
        inherited += values
    return any(map(vault_reads.is_in_vaulted_file, [task.origin, *map(origin_of, inherited)]))


def names_set_by(task: Task, report: JobReport) -> list[str]:
    names = [task.own["register"]] if "register" in task.own else []
    for inclusion in report.inclusions:
        names += inclusion.loop_variables
        applied = inclusion.args.get("apply", {}).get("vars")
        if isinstance(applied, dict):
            names += applied
    for _, change in report.changes:
        if isinstance(change, SetVariables):
            names += change.values
            if change.cacheable:
                names.append("ansible_facts")
        elif isinstance(change, StoreFacts) and change.facts.keys() - {_OUR_OWN_FACT}:
            names += facts.as_variables(change.facts, inject=True)
    return names
