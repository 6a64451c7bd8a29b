"""validate_argument_spec, which also checks a role's arguments against its meta/argument_specs.yml."""

from __future__ import annotations

from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ....core.templating import OMIT
from ....core.values.convert import type_name
from ....core.values.merge import combine
from .argument_spec import Validation
from .base import ControlAction


class ValidateArgumentSpec(ControlAction):
    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        if "argument_spec" not in args:
            raise CallboardError('"argument_spec" arg is required in args')
        spec, provided = args["argument_spec"], args.get("provided_arguments", {})
        for name, value in (("argument_spec", spec), ("provided_arguments", provided)):
            if not isinstance(value, dict):
                raise CallboardError(f"Incorrect type for {name}, expected dict and got {type_name(value)}")
        found = {name: value for name in spec if (value := context.templar.variable(name, OMIT)) is not OMIT}
        errors = Validation(spec, combine(found, provided, context.settings.hash_behaviour == "merge")).errors
        result: Result = {"validate_args_context": args.get("validate_args_context", {})}
        if not errors:
            return result | {"changed": False, "msg": "The arg spec validation passed"}
        message = "\n".join(["Validation of arguments failed:", *errors])
        return result | {"failed": True, "msg": message, "argument_spec_data": spec, "argument_errors": errors}
