"""debug, assert and fail."""

from __future__ import annotations

from typing import Any

from ....core.errors import TemplateError
from ....core.plugin_api.action import Result, TaskContext
from ....core.runtime import display
from ....core.source import origin_of
from ....core.templating import OMIT, is_template
from ...options.common import OFF
from ...options.conversions import string
from ...options.spec import Parameter, Spec
from ..base import ControlAction, Options


def lines(value: object) -> object:
    """As a type: a message, whole or line by line. It keeps its shape in the result."""
    match value:
        case list():
            return [string(line) for line in value]
        case _:
            return string(value)


class Debug(ControlAction):
    spec = Spec(
        {
            "msg": Parameter("raw", default="Hello world!"),
            "var": Parameter(string),
            "verbosity": Parameter("int", default=0),
        },
        exclusive=[("msg", "var")],
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if options["verbosity"] > context.settings.verbosity:
            return {"skipped_reason": "Verbosity threshold not met.", "skipped": True}
        context.always_show = True
        if options["var"]:
            return self._show_variable(context, options["var"])
        return {"msg": options["msg"]}

    def _show_variable(self, context: TaskContext, expression: str) -> Result:
        try:
            value, problems = context.templar.evaluate_leniently(expression)
        except TemplateError as error:
            error.message = f"debug cannot show its `var`: {error.message}"
            raise
        if value is OMIT:
            value = "<<Omit>>"
            warning = "`var` gives `omit`. It could not be omitted, so it is shown as <<Omit>>."
        elif problems:
            noun = "error" if len(problems) == 1 else "errors"
            heading = f"Encountered {len(problems)} template {noun}."
            warning = "\n".join([heading, *(f"error {n} - {problem}" for n, problem in enumerate(problems, 1))])
        else:
            return {str(expression): value}
        if not context.no_log:
            display.warn(warning, origin_of(expression))
        return {"warnings": [warning], str(expression): value}


class Assert(ControlAction):
    raw_arguments = frozenset({"that"})
    spec = Spec(
        {
            "that": Parameter("raw", required=True),
            "fail_msg": Parameter(lines, aliases=("msg",), default="Assertion failed"),
            "success_msg": Parameter(lines, default="All assertions passed"),
            "quiet": OFF,
        }
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        context.always_show = not options["quiet"]
        for condition in self._conditions(context, options["that"]):
            if context.templar.is_true(condition):
                continue
            if _is_wrapped(condition):
                condition, _ = context.templar.render_leniently(condition)
            return {"failed": True, "evaluated_to": False, "assertion": condition, "msg": options["fail_msg"]}
        return {"changed": False, "msg": options["success_msg"]}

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
    spec = Spec({"msg": Parameter("raw", default="Failed as requested from task")})

    def act(self, context: TaskContext, options: Options) -> Result:
        return {"failed": True, "msg": options["msg"]}
