"""Checks arguments against an Ansible argument spec. Roles match on these messages, so they are Ansible's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ....core.errors import CallboardError, suggest
from ....core.source import origin_of
from ....core.values.convert import to_bool, type_name
from .conversions import CONVERSIONS

Spec = Mapping[str, Any]
Place = tuple[str, ...]  # the options that lead to a nested spec

_HIDDEN = "********"


class Validation:
    """`values` has the converted arguments and the defaults; `errors` has every fault."""

    def __init__(self, spec: Spec, arguments: Mapping[str, Any], module: str = "") -> None:
        self.errors: list[str] = []
        self.hint = ""
        self._unknown: list[str] = []
        self._supported = ""
        self.values = self._check(spec, arguments, {}, ())
        if self._unknown:
            lead = f"Unsupported parameters for ({module}) module: " if module else ""
            names = ", ".join(sorted(set(self._unknown)))
            self.errors.append(f"{lead}{names}. Supported parameters include: {self._supported}.")

    def _check(self, spec: Spec, arguments: Mapping[str, Any], parent: Spec, place: Place) -> dict[str, Any]:
        values = self._resolve_names(spec, arguments, place)
        for group in parent.get("mutually_exclusive") or ():
            if sum(name in values for name in group) > 1:
                self._fault(f"parameters are mutually exclusive: {'|'.join(group)}", place)
        for name, option in spec.items():
            if option.get("default") is not None:
                values.setdefault(name, option["default"])
        if missing := [name for name, option in spec.items() if option.get("required") and name not in values]:
            self._fault(f"missing required arguments: {', '.join(sorted(map(str, missing)))}", place)
        given = [(name, option) for name, option in spec.items() if name in values]
        for name, option in given:
            if values[name] is not None or option.get("required") or option.get("default") is not None:
                values[name] = self._convert(name, option, values[name], place)
        for name, option in given:
            if option.get("choices") is not None:
                self._check_choices(name, option, values[name], place)
        for fault in _unmet_requirements(parent, values) if parent else ():
            self._fault(fault, place)
        for name, option in spec.items():
            if option.get("options") is not None:
                self._check_nested(option, values.get(name), (*place, name))
        return values

    def _resolve_names(self, spec: Spec, arguments: Mapping[str, Any], place: Place) -> dict[str, Any]:
        values = dict(arguments)
        aliases: list[str] = []
        for name, option in spec.items():
            if not isinstance(option, dict) or not isinstance(option.get("aliases") or [], list):
                message = f"The argument spec of '{name}' must be a dictionary, and its aliases a list."
                raise CallboardError(message, origin_of(name))
            if option.get("required") and option.get("default") is not None:
                self.errors.append(f"internal error: required and default are mutually exclusive for {name}")
            for alias in option.get("aliases") or ():
                aliases.append(alias)
                if alias in arguments:
                    values[name] = arguments[alias]
        if unknown := [name for name in arguments if name not in spec and name not in aliases]:
            self._unknown += [".".join(map(str, (*place, name))) for name in unknown]
            self._supported = ", ".join(sorted(map(str, spec))) + (f" ({', '.join(sorted(aliases))})" * bool(aliases))
            self.hint = suggest(unknown[0], [*spec, *aliases])
        return values

    def _convert(self, name: str, option: Spec, value: Any, place: Place) -> Any:
        wanted, elements = option.get("type") or "str", option.get("elements")
        inside = f" found in '{' -> '.join(place)}'" if place else ""
        try:
            value = _as_type(wanted, value)
        except (TypeError, ValueError) as error:
            subject = f"argument '{name}' is of type {type_name(value)}{inside}{'.' * bool(place)}"
            self._refuse(subject, wanted, _HIDDEN if option.get("no_log") else error)
            return value
        if not elements:
            return value
        if wanted != "list":
            rule = "elements value check is supported only with 'list' type"
            self.errors.append(f"Invalid type {wanted} for option '{name}'{inside}, {rule}")
            return value
        converted = []
        for element in value:
            try:
                converted.append(_as_type(elements, element))
            except (TypeError, ValueError) as error:
                subject = f"Elements value for option '{name}'{inside} is of type {type_name(element)}"
                self._refuse(subject, elements, _HIDDEN if option.get("no_log") else error)
        return converted

    def _refuse(self, subject: str, wanted: Any, reason: object) -> None:
        self.errors.append(
            f"{subject} and we were unable to convert to {getattr(wanted, '__name__', wanted)}: {reason}"
        )

    def _check_choices(self, name: str, option: Spec, value: Any, place: Place) -> None:
        choices = option["choices"]
        if not isinstance(choices, list | dict):
            self._fault(f"internal error: choices for argument {name} are not iterable: {choices}", place)
            return
        choices = list(choices)
        wrong = [item for item in (value if isinstance(value, list) else [value]) if item not in choices]
        if not wrong or (value in ("True", "False") and _booleans_among(choices).count(value == "True") == 1):
            return  # YAML made a boolean of a choice such as `yes`, and the type `str` made text of that
        allowed, got = ", ".join(map(str, choices)), _HIDDEN if option.get("no_log") else ", ".join(map(str, wrong))
        if isinstance(value, list):
            self._fault(f"value of {name} must be one or more of: {allowed}. Got no match for: {got}", place)
        else:
            self._fault(f"value of {name} must be one of: {allowed}, got: {got}", place)

    def _check_nested(self, option: Spec, value: Any, place: Place) -> None:
        if option.get("type") != "dict" and (option.get("type"), option.get("elements")) != ("list", "dict"):
            return
        if not isinstance(option["options"], dict):
            raise CallboardError(f"The options in the argument spec of '{place[-1]}' must be a dictionary.")
        if value is None and option.get("apply_defaults"):
            value = {}
        for element in value if isinstance(value, list) else [value]:
            if isinstance(element, dict):
                self._check(option["options"], element, option, place)

    def _fault(self, message: str, place: Place) -> None:
        self.errors.append(f"{message} found in {' -> '.join(place)}" if place else message)


def _as_type(wanted: Any, value: Any) -> Any:
    if not (convert := wanted if callable(wanted) else CONVERSIONS.get(str(wanted))):
        raise TypeError(f"an argument spec has no such type. {suggest(wanted, CONVERSIONS)}".strip())
    return convert(value)


def _booleans_among(choices: list[Any]) -> list[bool]:
    found = []
    for choice in choices:
        try:
            found.append(to_bool(choice))
        except ValueError:
            continue
    return found


def _unmet_requirements(rules: Spec, values: Mapping[str, Any]) -> Iterator[str]:
    for group in rules.get("required_together") or ():
        if 0 < sum(name in values for name in group) < len(group):
            yield f"parameters are required together: {', '.join(group)}"
    for group in rules.get("required_one_of") or ():
        if not any(name in values for name in group):
            yield f"one of the following is required: {', '.join(group)}"
    for name, trigger, needed, *one_is_enough in rules.get("required_if") or ():
        missing = [other for other in needed if other not in values]
        if name in values and values[name] == trigger and len(missing) >= (len(needed) if any(one_is_enough) else 1):
            amount = "any" if any(one_is_enough) else "all"
            yield f"{name} is {trigger} but {amount} of the following are missing: {', '.join(missing)}"
    for name, needed in (rules.get("required_by") or {}).items():
        missing = [other for other in ([needed] if isinstance(needed, str) else needed) if values.get(other) is None]
        if missing and values.get(name) is not None:
            yield f"missing parameter(s) required by '{name}': {', '.join(missing)}"
