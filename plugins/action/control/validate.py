"""validate_argument_spec, which also checks a role's arguments against its meta/argument_specs.yml."""

from __future__ import annotations

from ....core.plugin_api.action import Result, TaskContext
from ....core.templating import OMIT
from ....core.values.merge import combine
from ...options.argument_spec import read_argument_spec
from ...options.conversions import dictionary
from ...options.spec import Parameter, Spec
from ..base import ControlAction, Options


class ValidateArgumentSpec(ControlAction):
    spec = Spec(
        {
            "argument_spec": Parameter(dictionary, required=True),
            "provided_arguments": Parameter(dictionary, default={}),
            "validate_args_context": Parameter("raw", default={}),
        },
        ignore_unknown=True,
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        spec = options["argument_spec"]
        variables = {name: context.templar.variable(name, OMIT) for name in spec}
        defined = {name: value for name, value in variables.items() if value is not OMIT}
        recursive = context.settings.hash_behaviour == "merge"
        arguments = combine(defined, options["provided_arguments"], recursive)
        errors = read_argument_spec(spec).check(arguments).errors
        result: Result = {"validate_args_context": options["validate_args_context"]}
        if not errors:
            return result | {"changed": False, "msg": "The arg spec validation passed"}
        message = "\n".join(["Validation of arguments failed:", *errors])
        return result | {"failed": True, "msg": message, "argument_spec_data": spec, "argument_errors": errors}
