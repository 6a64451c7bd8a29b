"""What the control actions share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from ....core.errors import suggest
from ....core.plugin_api.action import Action, Result, TaskContext
from .argument_spec import Validation


class ControlAction(Action):
    changes_host = False
    spec: ClassVar[Mapping[str, Any]] = {}  # an argument spec, which also converts the values
    options: ClassVar[frozenset[str]] = frozenset()  # or only the names that are allowed

    def run(self, context: TaskContext) -> Result:
        args = context.args
        if self.options and (unknown := sorted(str(name) for name in args if name not in self.options)):
            return failure(
                f"Invalid options for {context.action}: {','.join(unknown)}", suggest(unknown[0], self.options)
            )
        if self.spec:
            validation = Validation(self.spec, args, module=context.action)
            if validation.errors:
                return failure(validation.errors[0], validation.hint)
            args = validation.values
        return self.act(context, args)

    @abstractmethod
    def act(self, context: TaskContext, args: dict[str, Any]) -> Result: ...


def failure(message: str, hint: str = "") -> Result:
    return {"failed": True, "msg": f"{message} {hint}" if hint else message}
