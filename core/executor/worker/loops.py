"""A task's loop: its items, the variables that each is given, and the result of the whole."""

from __future__ import annotations

from typing import Any

from ...errors import CallboardError
from ...playbook import keywords
from ...playbook.model import Task
from ...plugin_api.action import Result
from ...runtime import display, vault_reads
from ...source import origin_of
from ...templating import Templar
from ...values.convert import type_name
from ...values.names import check_variable_name

MOST_REPEATED = 100_000


class Loop:
    def __init__(self, task: Task, templar: Templar) -> None:
        control = task.own.get("loop_control", {})
        self.items = _items(task, templar)
        self._name = keywords.setting(control, "loop_var", templar, "item")
        self._index_name = keywords.setting(control, "index_var", templar)
        self.pause = keywords.setting(control, "pause", templar, 0)
        self._extended = keywords.setting(control, "extended", templar)
        self._with_all_items = keywords.setting(control, "extended_allitems", templar, True)
        for name in (self._name, self._index_name):
            if name:
                check_variable_name(name, control)
        if self.items and self._name in templar.variables:
            hint = "Set `loop_var` under `loop_control` to another name."
            display.warn(f"The loop variable '{self._name}' is already in use. {hint}", task.origin)

    def variables(self, index: int) -> dict[str, Any]:
        variables = {self._name: self.items[index], "ansible_loop_var": self._name}
        if self._index_name:
            variables |= {self._index_name: index, "ansible_index_var": self._index_name}
        if self._extended:
            variables["ansible_loop"] = self._position(index)
        return vault_reads.vouched(variables)

    def _position(self, index: int) -> dict[str, Any]:
        total = len(self.items)
        position: dict[str, Any] = {
            "index": index + 1,
            "index0": index,
            "first": index == 0,
            "last": index + 1 == total,
            "length": total,
            "revindex": total - index,
            "revindex0": total - index - 1,
        }
        if self._with_all_items:
            position["allitems"] = self.items
        if index + 1 < total:
            position["nextitem"] = self.items[index + 1]
        if index:
            position["previtem"] = self.items[index - 1]
        return position


def _items(task: Task, templar: Templar) -> list[Any]:
    source = task.own["loop"]
    if task.loop_lookup:
        return templar.lookup_items(task.loop_lookup, source, task.action)
    items = templar.render(source)
    if not isinstance(items, list):
        message = f"The `loop` value must resolve to a 'list', not '{type_name(items)}'."
        raise CallboardError(message, origin_of(source), "A lookup gives a list if it is called with query().")
    return items


def without_repeats(result: Result, total: int, *, sets_facts: bool) -> Result:
    """With a note for each long list that all `total` items repeat, which would make their events quadratic."""
    for key in ("ansible_loop", "ansible_facts") if sets_facts else ("ansible_loop",):
        values = result.get(key)
        for name, value in values.items() if isinstance(values, dict) else ():
            is_repeated = key == "ansible_facts" or name == "allitems"
            if is_repeated and isinstance(value, list | dict) and len(value) * total > MOST_REPEATED:
                result = result | {key: result[key] | {name: f"({len(value):,} items; -v keeps them)"}}
    return result


def combine_results(results: list[Result]) -> Result:
    """The items' warnings and deprecations move to the whole."""
    if not results:
        return {"changed": False, "skipped": True, "skipped_reason": "No items in the list", "results": []}
    skipped = all(result.get("skipped") for result in results)
    changed = any(result.get("changed") for result in results)
    whole: Result = {"results": results, "skipped": skipped, "changed": changed}
    whole["msg"] = "All items skipped" if skipped else "All items completed"
    if any(result.get("failed") for result in results):
        whole |= {"failed": True, "msg": "One or more items failed"}
    if any(result.get("unreachable") for result in results):
        whole["unreachable"] = True
    for key in ("warnings", "deprecations"):
        for result in results:
            for entry in keywords.as_tuple(result.pop(key, None)):
                whole.setdefault(key, []).append(entry)
    return whole
