"""debug, assert and fail."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ....core.errors import TemplateError
from ....core.plugin_api.action import Result, TaskContext
from ....core.runtime import display
from ....core.source import origin_of
from ....core.templating import OMIT, is_template
from .base import ControlAction, failure


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"'{value}' is not a string and conversion is not allowed")
    return value


def str_or_list_of_str(value: Any) -> Any:
    if not all(isinstance(line, str) for line in (value if isinstance(value, list) else [value])):
        raise TypeError("a string or list of strings is required")
    return value


class Debug(ControlAction):
    spec: ClassVar[Mapping[str, Any]] = {
        "msg": {"type": "raw", "default": "Hello world!"},
        "var": {"type": string},
        "verbosity": {"type": "int", "default": 0},
    }

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        if "msg" in context.args and "var" in context.args:
            return failure("parameters are mutually exclusive: msg|var")
        if args["verbosity"] > context.settings.verbosity:
            return {"skipped_reason": "Verbosity threshold not met.", "skipped": True}
        context.always_show = True
        return self._show_variable(context, args["var"]) if args.get("var") else {"msg": args["msg"]}

    def _show_variable(self, context: TaskContext, expression: str) -> Result:
        try:
            value, problems = context.templar.evaluate_leniently(expression)
        except TemplateError as error:
            error.message = f"Error while resolving `var` expression: {error.message}"
            raise
        if value is OMIT:
            value = "<<Omit>>"
            warning = "The result of the `var` expression could not be omitted; a placeholder was used instead."
        elif problems:
            heading = f"Encountered {len(problems)} template error{'s' * (len(problems) > 1)}."
            warning = "\n".join([heading, *(f"error {n} - {problem}" for n, problem in enumerate(problems, 1))])
        else:
            return {str(expression): value}
        if not context.no_log:
            display.warn(warning, origin_of(expression))
        return {"warnings": [warning], str(expression): value}


class Assert(ControlAction):
    raw_arguments = frozenset({"that"})
    spec: ClassVar[Mapping[str, Any]] = {
        "that": {"type": "raw", "required": True},
        "fail_msg": {"type": str_or_list_of_str, "aliases": ["msg"], "default": "Assertion failed"},
        "success_msg": {"type": str_or_list_of_str, "default": "All assertions passed"},
        "quiet": {"type": "bool", "default": False},
    }

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        context.always_show = not args["quiet"]
        for written in self._conditions(context, args["that"]):
            if not context.templar.is_true(written):
                assertion = context.templar.render_leniently(written)[0] if _is_wrapped(written) else written
                return {"failed": True, "evaluated_to": False, "assertion": assertion, "msg": args["fail_msg"]}
        return {"changed": False, "msg": args["success_msg"]}

    def _conditions(self, context: TaskContext, that: Any) -> list[Any]:
        """`that: "{{ checks }}"` may give a list of conditions."""
        if not _is_wrapped(that):
            return that if isinstance(that, list) else [that]
        # A variable's conditions are taken as written: rendering one with a template inside would lose its trust.
        found = context.templar.variables.get(that.strip().removeprefix("{{").removesuffix("}}").strip())
        if not isinstance(found, list):
            found = context.templar.render_leniently(that)[0]
        return found if isinstance(found, list) else [that]


def _is_wrapped(condition: Any) -> bool:
    return is_template(condition) and condition.lstrip().startswith(("{{", "{%"))


class Fail(ControlAction):
    options = frozenset({"msg"})

    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        return {"failed": True, "msg": args.get("msg", "Failed as requested from task")}
