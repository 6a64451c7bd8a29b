"""A table of parameters, and the check of arguments against it.

    _SPEC = Spec({"path": Parameter(required=True, aliases=("dest",)), "depth": Parameter("int", default=0)})
    options = _SPEC.parse(arguments, "find")

Playbooks and roles match on these messages, so their key phrases and their order are Ansible's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum, auto
from typing import Any

from msgspec import Struct

from ...core.errors import CallboardError, suggest
from ...core.values.convert import to_bool, type_name
from .conversions import CONVERSIONS, Conversion
from .requirements import Requirement

INSTALL_HINT = "Install it with: pip install 'callboard[ansible]'"

_HIDDEN = "********"


class ParameterError(CallboardError):
    """The arguments do not fit the spec. A native module leaves them to the real one, if there is one."""


class NotNativeError(ParameterError):
    """The arguments may be right, but only the real module can serve them."""

    def __init__(self, message: str) -> None:
        super().__init__(message, hint=INSTALL_HINT)


class Parameter(Struct, frozen=True):
    type: str | Conversion = "str"  # a name in CONVERSIONS, or a function like those; "raw" keeps text trusted
    default: Any = None
    required: bool = False
    aliases: Sequence[str] = ()
    choices: Any = None
    elements: str | Conversion | None = None  # the type of a list's items
    no_log: bool = False  # its value stays out of messages
    native: bool = True  # if not, `parse` raises NotNativeError when it is given
    nested: Callable[[], Spec] | None = None  # for a dictionary, or each one in a list; called only if there is one
    apply_defaults: bool = False  # check `nested` even if the dictionary is not given


class Checked(Struct):
    values: dict[str, Any]  # every parameter under its own name, converted; None if it has no value
    errors: list[str]
    hint: str  # the nearest right spelling of an unknown name


class Spec:
    """Build one once, and use it for every call."""

    def __init__(
        self,
        parameters: Mapping[str, Parameter],
        *,
        exclusive: Sequence[Sequence[str]] = (),
        requirements: Sequence[Requirement] = (),
        ignore_unknown: bool = False,
        ignore_none: bool = False,
        type_fault: str = "",
    ) -> None:
        """With `ignore_none`, an argument that is None counts as not given, and so gets its default.

        `type_fault` goes before the message about a value that cannot be converted.
        """
        self.type_fault = type_fault
        self.parameters = parameters
        self.exclusive = exclusive
        self.requirements = requirements
        self.ignore_unknown = ignore_unknown
        self.ignore_none = ignore_none
        self.aliases = {alias: name for name, parameter in parameters.items() for alias in parameter.aliases}
        self.names = frozenset([*parameters, *self.aliases])
        self._not_native = [name for name, parameter in parameters.items() if not parameter.native]

    def check(self, arguments: Mapping[str, Any], module: str = "") -> Checked:
        """Find every fault. An alias wins over its parameter's own name."""
        check = _Check()
        values = check.level(self, arguments, ())
        faults = sorted(check.faults, key=lambda fault: fault[0])
        errors = [self.type_fault + message if kind is _Kind.TYPE else message for (_, kind), message in faults]
        if check.unknown:
            errors.append(_unsupported(check.unknown, check.last_with_unknown, module))
        return Checked(values, errors, check.hint)

    def parse(self, arguments: Mapping[str, Any], module: str = "") -> dict[str, Any]:
        """The values of `check`. Raises ParameterError for the first fault, or for two names of one parameter."""
        if unknown := self.unknown(arguments):
            raise ParameterError(_unsupported(unknown, self, module), hint=suggest(unknown[0], self.names))
        self._refuse_repeats(arguments)
        checked = self.check(arguments, module)
        if checked.errors:
            raise ParameterError(checked.errors[0], hint=checked.hint)
        for name in self._not_native:
            if checked.values[name] is not None:
                raise NotNativeError(f"The option '{name}' of {module} needs ansible-core.")
        return checked.values

    def unknown(self, arguments: Mapping[str, Any]) -> list[str]:
        if self.ignore_unknown:
            return []
        return sorted(map(str, arguments.keys() - self.names))

    def given(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as they are, but also under their parameters' own names."""
        given = dict(arguments)
        if self.ignore_none:
            given = {name: value for name, value in given.items() if value is not None}
        for alias, name in self.aliases.items():
            if alias in given:
                given[name] = given[alias]
        return given

    def _refuse_repeats(self, arguments: Mapping[str, Any]) -> None:
        for alias in self.aliases.keys() & arguments.keys():
            name = self.aliases[alias]
            used = sorted(arguments.keys() & {name, *self.parameters[name].aliases})
            if len(used) > 1:
                raise ParameterError(f"These parameters are names of one option, so give only one: {', '.join(used)}")


class _Kind(IntEnum):
    """The kinds of fault, in the order in which they are reported."""

    SPEC = auto()
    CONFLICT = auto()
    MISSING = auto()
    TYPE = auto()
    CHOICE = auto()
    REQUIREMENT = auto()


_Path = tuple[str, ...]  # the parameters that lead to a nested spec


class _Check:
    """Converts arguments, and notes what is wrong with them."""

    def __init__(self) -> None:
        self.faults: list[tuple[tuple[int, _Kind], str]] = []  # each ranked by its dictionary, and then by its kind
        self.unknown: list[str] = []
        self.last_with_unknown = _EMPTY
        self.hint = ""
        self._dictionaries = 0
        self._path: _Path = ()

    def level(self, spec: Spec, arguments: Mapping[str, Any], path: _Path) -> dict[str, Any]:
        self._dictionaries += 1
        self._path = path
        self._note_unknown(spec, arguments)
        values = spec.given(arguments)
        for group in spec.exclusive:
            if len(values.keys() & group) > 1:
                self._note(_Kind.CONFLICT, f"parameters are mutually exclusive: {'|'.join(group)}{self._place()}")
        self._fill(spec, values)
        for requirement in spec.requirements:
            if message := requirement(values):
                self._note(_Kind.REQUIREMENT, message + self._place())

        result = {}
        for name, parameter in spec.parameters.items():
            result[name] = values.get(name)
            if parameter.nested:
                if result[name] is None and parameter.apply_defaults:
                    result[name] = {}
                result[name] = self._descend(parameter.nested, result[name], (*path, name))
        return result

    def _fill(self, spec: Spec, values: dict[str, Any]) -> None:
        """Convert each value in place, and add the defaults."""
        missing = []
        for name, parameter in spec.parameters.items():
            has_default = parameter.default is not None
            if has_default and parameter.required:
                self._note(_Kind.SPEC, f"internal error: required and default are mutually exclusive for {name}")
            if name in values or has_default:
                value = values.get(name, parameter.default)
                if value is not None or has_default or parameter.required:
                    value = self._convert(name, parameter, value)
                values[name] = value if parameter.choices is None else self._choose(name, parameter, value)
            elif parameter.required:
                missing.append(name)
        if missing:
            self._note(_Kind.MISSING, f"missing required arguments: {_listed(missing)}{self._place()}")

    def _descend(self, nested: Callable[[], Spec], value: Any, path: _Path) -> Any:
        if isinstance(value, list):
            return [self._descend(nested, item, path) for item in value]
        return self.level(nested(), value, path) if isinstance(value, dict) else value

    def _convert(self, name: str, parameter: Parameter, value: Any) -> Any:
        try:
            value = _as_type(parameter.type, value)
        except (TypeError, ValueError, OverflowError) as error:
            subject = f"argument '{name}' is of type {type_name(value)}"
            if self._path:
                subject += f"{self._quoted_place()}."
            self._note_wrong_type(subject, parameter.type, _HIDDEN if parameter.no_log else error)
            return value
        if not parameter.elements:
            return value
        option = f"option '{name}'{self._quoted_place()}"
        if parameter.type != "list":
            self._note(_Kind.TYPE, f"Invalid type {parameter.type} for {option}, only a list can have `elements`")
            return value
        items = []
        for item in value:
            try:
                items.append(_as_type(parameter.elements, item))
            except (TypeError, ValueError, OverflowError) as error:
                subject = f"Elements value for {option} is of type {type_name(item)}"
                self._note_wrong_type(subject, parameter.elements, _HIDDEN if parameter.no_log else error)
        return items

    def _choose(self, name: str, parameter: Parameter, value: Any) -> Any:
        if not isinstance(parameter.choices, list | tuple | dict):
            message = f"internal error: choices for argument {name} are not iterable: {parameter.choices}"
            self._note(_Kind.CHOICE, message + self._place())
            return value
        choices = list(parameter.choices)
        items = value if isinstance(value, list) else [value]
        wrong = [item for item in items if item not in choices]
        if not wrong:
            return value
        if value in ("True", "False"):  # YAML made a boolean of a choice such as `yes`, and "str" made text of that
            meant = [choice for choice in choices if _as_boolean(choice) == (value == "True")]
            if len(meant) == 1:
                return meant[0]
        allowed = ", ".join(map(str, choices))
        got = _HIDDEN if parameter.no_log else ", ".join(map(str, wrong))
        if isinstance(value, list):
            message = f"value of {name} must be one or more of: {allowed}. Got no match for: {got}"
        else:
            message = f"value of {name} must be one of: {allowed}, got: {got}"
        self._note(_Kind.CHOICE, message + self._place())
        return value

    def _note_unknown(self, spec: Spec, arguments: Mapping[str, Any]) -> None:
        if names := spec.unknown(arguments):
            self.unknown += [".".join(map(str, (*self._path, name))) for name in names]
            self.last_with_unknown = spec
            self.hint = suggest(names[0], spec.names)

    def _note_wrong_type(self, subject: str, wanted: str | Conversion, reason: object) -> None:
        name = getattr(wanted, "__name__", wanted)
        self._note(_Kind.TYPE, f"{subject} and we were unable to convert to {name}: {reason}")

    def _note(self, kind: _Kind, message: str) -> None:
        self.faults.append(((self._dictionaries, kind), message))

    def _place(self) -> str:
        return f" found in {' -> '.join(self._path)}" if self._path else ""

    def _quoted_place(self) -> str:
        return f" found in '{' -> '.join(self._path)}'" if self._path else ""


def _as_type(wanted: str | Conversion, value: Any) -> Any:
    convert = wanted if callable(wanted) else CONVERSIONS.get(wanted)
    if convert is None:
        raise TypeError(f"an argument spec has no such type. {suggest(wanted, CONVERSIONS)}".strip())
    return convert(value)


def _as_boolean(choice: object) -> bool | None:
    try:
        return to_bool(choice)
    except ValueError:
        return None


def _listed(names: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, names)))


def _unsupported(unknown: list[str], spec: Spec, module: str) -> str:
    lead = f"Unsupported parameters for ({module}) module: " if module else ""
    aliases = f" ({_listed(spec.aliases)})" if spec.aliases else ""
    return f"{lead}{_listed(set(unknown))}. Supported parameters include: {_listed(spec.parameters)}{aliases}."


_EMPTY = Spec({})
