"""What the actions share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from ...core.plugin_api.action import Action, Result, TaskContext
from ..options.spec import Spec

Options = dict[str, Any]


class CheckedAction(Action):
    """An action whose arguments must fit a spec. One that hands the rest to a module ignores unknown names."""

    spec: ClassVar[Spec]

    def run(self, context: TaskContext) -> Result:
        checked = self.spec.check(context.args, context.action)
        if checked.errors:
            return failure(checked.errors[0], checked.hint)
        return self.act(context, checked.values)

    @abstractmethod
    def act(self, context: TaskContext, options: Options) -> Result:
        """`options` has every parameter of the spec, converted. `context.args` stays as it was given."""


class ControlAction(CheckedAction):
    changes_host = False


def failure(message: str, hint: str = "") -> Result:
    """For messages that playbooks compare: a raised error's would get a prefix."""
    return {"failed": True, "msg": f"{message} {hint}" if hint else message}


def without(args: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in args.items() if name not in names}
