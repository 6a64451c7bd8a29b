"""include_vars: a file of variables, or a directory of them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

from ....core.errors import CallboardError, LimitError, MissingFileError, ParseError, UnansweredError
from ....core.plugin_api.action import Result, SetVariables, TaskContext
from ....core.values.merge import combine
from ....core.values.names import warn_if_reserved
from ....core.vault import VaultLockedError
from ...options.common import TEXT
from ...options.conversions import string
from ...options.spec import Parameter, Spec
from ..base import ControlAction, Options
from . import vars_directory

_FILE_PARAMETERS = {"file": Parameter(string), "_raw_params": Parameter(string)}


class IncludeVars(ControlAction):
    spec = Spec(
        {"name": Parameter(string), "hash_behaviour": TEXT, **_FILE_PARAMETERS, **vars_directory.PARAMETERS},
        exclusive=list(product(_FILE_PARAMETERS, vars_directory.PARAMETERS)),
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        loaded = _Loaded(context, options["name"])
        try:
            for path in _paths(context, options):
                loaded.add(path)
        except (LimitError, UnansweredError, VaultLockedError):
            raise
        except CallboardError as error:
            if options["dir"] and isinstance(error, ParseError | MissingFileError):
                raise  # as in Ansible, the result then has no `ansible_facts`
            return loaded.result() | {"failed": True, "message": error.message, "msg": error.report()}

        result = loaded.result()
        if options["hash_behaviour"] == "merge" and context.settings.hash_behaviour != "merge":
            result["ansible_facts"] = _over_known_variables(context, result["ansible_facts"])
        warn_if_reserved(result["ansible_facts"])
        context.effects.append(SetVariables("include_vars", result["ansible_facts"]))
        return result


class _Loaded:
    """The files that have been read so far, which a failed task reports too."""

    def __init__(self, context: TaskContext, under_name: str | None) -> None:
        self._context = context
        self._under_name = under_name
        self._paths: list[str] = []
        self._variables: dict[Any, Any] = {}

    def add(self, path: str) -> None:
        data, was_encrypted = self._context.loader.load_current(path)
        if was_encrypted:
            self._context.no_log = True
        if not isinstance(data, dict | None):
            raise CallboardError(f"{path} must hold a dictionary of variables.")
        self._variables = combine(self._variables, data or {}, recursive=False)
        self._paths.append(path)

    def result(self) -> Result:
        variables = {self._under_name: self._variables} if self._under_name else self._variables
        return {"ansible_included_var_files": self._paths, "ansible_facts": variables}


def _paths(context: TaskContext, options: Options) -> Iterable[str]:
    if options["dir"]:
        return vars_directory.chosen_files(context, options)
    name = options["file"] or (options["_raw_params"] or "").rstrip("\n")
    if not name:
        raise CallboardError("Could not find file: include_vars needs a `file` or a `dir`.")
    return [context.find_file("vars", name)]


def _over_known_variables(context: TaskContext, variables: dict[Any, Any]) -> dict[Any, Any]:
    known = context.templar.variables
    return combine({name: known[name] for name in variables if name in known}, variables, recursive=True)
