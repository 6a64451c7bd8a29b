"""One task's mapping, read into a Task."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, cast, get_args

from ..errors import CallboardError, ParseError, suggest
from ..plugin_loader import action_loader, lookup_loader, module_loader, short_name
from ..runtime import display
from ..settings import Settings
from ..source import origin_of, trusted_like
from ..templating import is_template
from ..values.convert import type_name
from ..values.key_values import parse_key_values
from ..values.names import check_variable_name, warn_if_reserved
from . import keywords
from .model import Scope, Task, TaskKind
from .scopes import narrow

_ENGINE_ACTIONS = frozenset(get_args(TaskKind)) - {"action"}
_FREE_FORM = frozenset({"command", "shell", "raw", "script"})
TAKES_BARE_TEXT = _FREE_FORM | _ENGINE_ACTIONS | {"include_vars", "add_host", "group_by", "set_fact"}
_FIRST_WORD = re.compile(r"((?:\{\{.*?\}\}|\S)+)\s*(.*)", re.DOTALL)
_ROLE_OPTIONS = frozenset(
    {"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from"}
    | {"apply", "public", "allow_duplicates", "rolespec_validate"}
)


class TaskParser:
    """What cannot be found goes to `missing` and does not stop the reading, so that all of it is reported at once."""

    def __init__(self, settings: Settings, missing: list[CallboardError]) -> None:
        self._settings = settings
        self._missing = missing

    def parse(self, data: Mapping[Any, Any], outer: Scope, *, handler: bool) -> Task:
        allowed = keywords.HANDLER if handler else keywords.TASK
        scope = narrow(outer, data, "task vars")
        key = self._action_key(data, allowed, scope)
        action, value = key, data[key]
        if key in ("action", "local_action"):
            action, value = _read_action_keyword(value)
        if key == "local_action":
            scope = narrow(scope, {"delegate_to": "localhost"})
        short = short_name(action)
        kind = cast(TaskKind, short if short in _ENGINE_ACTIONS else "action")
        task = Task(action, _read_arguments(short, value, data), scope, kind=kind, origin=origin_of(data, action))
        if (name := data.get("name")) is not None:
            task.name = name if isinstance(name, str) else str(name)
        task.data = data
        task.outer = outer
        task.handler = handler
        task.listen = tuple(map(str, keywords.as_tuple(data.get("listen"))))
        task.own = {str(key): data[key] for key in data if key in keywords.TASK_ONLY and data[key] is not None}
        _add_args_keyword(task)
        self._read_loop(task)
        if "register" in task.own:
            check_variable_name(task.own["register"], data)
            warn_if_reserved({task.own["register"]: None})
        if kind != "action":
            self._check_engine_task(task, key)
        return task

    def _action_key(self, data: Mapping[Any, Any], allowed: frozenset[str], scope: Scope) -> Any:
        explicit = [key for key in data if key in ("action", "local_action")]
        others = [key for key in data if key not in allowed and not str(key).startswith("with_")]
        if len(explicit) + len(others) == 1:
            if others and not self._exists(others[0], scope):
                self._missing.append(_unknown_action(others[0], data, allowed))
            return (explicit or others)[0]
        if not explicit and not others:
            raise ParseError("No module or action was found in this task.", origin_of(data))
        actions = explicit + [key for key in others if self._exists(key, scope)]
        if len(actions) > 1:
            raise ParseError(f"Conflicting action statements: {actions[0]}, {actions[1]}.", origin_of(actions[1], data))
        strays = [key for key in others if key not in actions]
        stray = next((key for key in strays if suggest(key, allowed)), strays[-1])
        hint = suggest(stray, allowed) or "If it is an option of the module, indent it further."
        raise ParseError(
            f"'{stray}' is not a valid attribute for a Task, nor a module. The task starts at {origin_of(data)}.",
            origin_of(stray, data),
            hint,
        )

    def _exists(self, name: Any, scope: Scope) -> bool:
        if not isinstance(name, str):
            return False
        if short_name(name) in _ENGINE_ACTIONS:
            return True
        try:
            return bool(action_loader.find(name, scope.collections) or module_loader.find(name, scope.collections))
        except CallboardError as error:
            error.origin = error.origin or origin_of(name)
            self._missing.append(error)
            return True

    def _read_loop(self, task: Task) -> None:
        for key in task.data:
            if not str(key).startswith("with_"):
                continue
            if "loop" in task.own:
                raise ParseError(f"Duplicate loop in task: '{key}'.", origin_of(key))
            if task.data[key] is None:
                raise ParseError(f"You must specify a value when using '{key}'.", origin_of(key))
            task.loop_lookup = trusted_like(key.removeprefix("with_"), key)
            task.own["loop"] = task.data[key]
            if not lookup_loader.find(task.loop_lookup, task.scope.collections):
                error = lookup_loader.missing(task.loop_lookup)
                self._missing.append(ParseError(f"'{key}' needs a lookup. {error.message}", error.origin, error.hint))
        control = task.own.get("loop_control", {})
        if not isinstance(control, dict):
            message = "'loop_control' must be a dictionary. It cannot be a variable, though it can contain variables."
            raise ParseError(message, origin_of(control, task.data))
        keywords.check_known(control, keywords.LOOP_CONTROL, "loop_control")

    def _check_engine_task(self, task: Task, action_key: str) -> None:
        if task.kind == "meta":
            _check_meta(task)
            return
        if task.kind.startswith("import") and "loop" in task.own:
            instead = task.kind.replace("import", "include")
            raise ParseError(f"You cannot use loops on '{task.kind}' statements.", task.origin, f"Use '{instead}'.")
        if task.kind.endswith("role") and task.handler:
            raise ParseError(f"Using '{task.action}' as a handler is not supported.", task.origin)
        if task.kind.startswith("include"):
            self._check_include_keywords(task, action_key)
        _check_include_options(task)

    def _check_include_keywords(self, task: Task, action_key: str) -> None:
        for key in task.data:
            if key in keywords.DYNAMIC_INCLUDE or key == action_key or key.startswith("with_"):
                continue
            holder = "IncludeRole" if task.kind == "include_role" else "TaskInclude"
            message = f"'{key}' is not a valid attribute for a {holder}."
            if self._settings.invalid_task_attribute_failed:
                raise ParseError(message, origin_of(key), "Put it under the option 'apply', or on a block around it.")
            display.warn(f"{message} It is ignored.", origin_of(key))


def _unknown_action(name: Any, data: Mapping[Any, Any], allowed: frozenset[str]) -> CallboardError:
    if short_name(str(name)) == "include":
        return CallboardError(
            "The 'include' action was removed.", origin_of(name), "Use include_tasks or import_tasks."
        )
    hint = module_loader.missing(str(name)).hint or action_loader.missing(str(name)).hint
    hint = hint or suggest(name, _ENGINE_ACTIONS | allowed)
    return ParseError(f"Couldn't resolve module/action '{name}'.", origin_of(name, data), hint)


def _read_action_keyword(value: Any) -> tuple[str, Any]:
    """The action and its arguments, from `action: NAME ARGUMENTS` or `action: {module: NAME ARGUMENTS, ...}`."""
    if not isinstance(value, dict):
        return _split_first_word(value)
    action, inline = _split_first_word(value.get("module"), value)
    arguments = dict(value)
    del arguments["module"]
    arguments |= _read_arguments(short_name(action), inline, value)
    match arguments.pop("args", None) or {}:
        case dict() as more:
            arguments |= more
        case text:
            arguments["_raw_params"] = text
    return action, arguments


def _split_first_word(value: Any, holder: object = None) -> tuple[str, str | None]:
    """A template is part of the word, whatever spaces it has."""
    found = _FIRST_WORD.fullmatch(value.strip()) if isinstance(value, str) else None
    if found is None:
        message = "'action' needs a module's name, or a dictionary with the key 'module'."
        raise ParseError(message, origin_of(value, holder))
    word, rest = found.groups()
    return trusted_like(word, value), trusted_like(rest, value) or None


def _read_arguments(short: str, value: Any, data: Mapping[Any, Any]) -> dict[str, Any]:
    if value is None:
        return {}
    if isinstance(value, str):
        return parse_key_values(value, free_form=short in _FREE_FORM)
    if not isinstance(value, dict):
        message = f"The arguments of '{short}' must be a dictionary or text, not {type_name(value)}."
        raise ParseError(message, origin_of(value, data))
    for key in value:
        if str(key).startswith("_ansible_"):
            raise ParseError(f"Invalid parameter specified for action '{short}': '{key}'.", origin_of(key))
    return dict(value)


def _add_args_keyword(task: Task) -> None:
    extra = task.data.get("args")
    if isinstance(extra, dict):
        task.args = {**extra, **task.args}
    elif is_template(extra):
        task.extra_args = extra
    elif extra is not None:
        raise ParseError("'args' must be a dictionary, or a template that gives one.", origin_of(extra, task.data))


def _check_meta(task: Task) -> None:
    action = task.args.get("_raw_params")
    if action == "flush_handlers" and task.handler:
        raise ParseError("flush_handlers cannot be used as a handler.", task.origin)
    if action == "end_role" and task.handler:
        raise ParseError("Cannot execute 'end_role' from a handler.", task.origin)
    if action == "end_role" and task.scope.role is None:
        raise ParseError("Cannot execute 'end_role' from outside of a role.", task.origin)


def _check_include_options(task: Task) -> None:
    of_role = task.kind.endswith("role")
    main = "name" if of_role else "file"
    if "_raw_params" in task.args:
        task.args[main] = task.args.pop("_raw_params")
    if of_role and "role" in task.args:
        task.args.setdefault("name", task.args["role"])
    allowed = _ROLE_OPTIONS if of_role else frozenset({"file", "apply"})
    if task.kind.startswith("import"):
        allowed -= {"apply"}
    for key in task.args:
        if key not in allowed:
            raise ParseError(
                f"Invalid options for {task.action}: {key}.", origin_of(key, task.data), suggest(key, allowed)
            )
    if not task.args.get(main) and task.extra_args is None:
        raise ParseError(f"No {main} specified for {task.action}.", task.origin)
    for key in allowed & {"tasks_from", "vars_from", "defaults_from", "handlers_from"}:
        if not isinstance(task.args.get(key, ""), str):
            raise ParseError(f"Expected a string for {key} but got {type_name(task.args[key])} instead.", task.origin)
    apply = task.args.get("apply", {})
    if not isinstance(apply, dict):
        raise ParseError("Expected a dictionary for 'apply'.", origin_of(apply, task.data))
    keywords.check_known(apply, keywords.BLOCK, "Block, and so for 'apply'")
