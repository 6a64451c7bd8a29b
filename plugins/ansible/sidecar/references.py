"""Carries a template's values between a caller and its fork. Data is copied; any other object stays, and is proxied."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import jinja2
from msgspec import Struct

from ....core.errors import CallboardError
from ....core.source import SourceStr
from ....core.templating.lazy import LazyDict, LazyList, Pending, resolve
from ....core.templating.markers import Failure, Undefined
from ....core.templating.values import OMIT, PLAIN_SCALARS, Marker, MarkerUsedError, lenient

_COPIED_TYPES = frozenset({bytes, bytearray, complex, range, slice, SourceStr, type(OMIT), jinja2.Undefined})
_COPIED_MODULES = frozenset({"datetime", "decimal", "fractions", "ipaddress", "markupsafe", "pathlib", "time", "uuid"})
_COLLECTIONS = (tuple, set, frozenset)
_EXTENDED: tuple[Any, ...] = (str, bytes, int, float, tuple)

_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_CONVERSIONS = ("str", "repr", "format", "bool", "int", "float", "index", "hash", "abs", "neg", "round", "fspath")
_ACCESS = ("call", "len", "iter", "next", "reversed", "contains", "getitem", "setitem", "delitem")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_SPECIAL_METHODS = tuple(
    f"__{name}__" for name in (*_BINARY, *(f"r{name}" for name in _BINARY), *_CONVERSIONS, *_ACCESS, *_COMPARISONS)
)
_INTERFACES: dict[str, type] = {"mapping": Mapping, "sequence": Sequence}


class _Object(Struct, frozen=True):
    number: int
    type_name: str
    methods: tuple[str, ...]
    interface: str
    content: Any  # if it extends a string, a number or a tuple: its value as one


class _Unread(Struct, frozen=True):
    """An item that is rendered when it is first read."""

    number: int


class _Unusable(Struct, frozen=True):
    """A marker."""

    number: int
    undefined: bool


class _Returning(Struct, frozen=True):
    """Something on its way back to the end that has it."""

    number: int


class _Lazy(Struct, frozen=True):
    items: Any


class _Raised(Struct, frozen=True):
    type_name: str
    message: str


class _Stopped(Struct, frozen=True):
    """The call used this marker."""

    marker: Any


class References:
    """One end's table. `ask` has the other end's `apply` called, and `adopt` adapts a copied value."""

    def __init__(self, ask: Callable[..., Any], adopt: Callable[[Any], Any] = lambda value: value) -> None:
        self._ask = ask
        self._adopt = adopt
        self._objects: dict[int, Any] = {}

    def pack(self, value: Any) -> Any:
        kind = type(value)
        if kind in PLAIN_SCALARS:
            return value
        if kind is dict or kind is LazyDict:
            items = {self.pack(key): self.pack(item) for key, item in dict.items(value)}
            return items if kind is dict else _Lazy(items)
        if kind is list:
            return [self.pack(item) for item in value]
        if kind is LazyList:
            return _Lazy([self.pack(item) for item in list.__iter__(value)])
        if kind in _COLLECTIONS:
            return kind(map(self.pack, value))
        if kind in _COPIED_TYPES or kind.__module__.partition(".")[0] in _COPIED_MODULES:
            return value
        if isinstance(value, CallboardError):
            return value
        if isinstance(value, _Remote) and value._references is self:
            return _Returning(value._number)
        self._objects[id(value)] = value
        if kind is Pending:
            return _Unread(id(value))
        if isinstance(value, Marker):
            return _Unusable(id(value), isinstance(value, Undefined))
        return self._describe(value)

    def _describe(self, value: Any) -> _Object:
        kind: Any = type(value)
        for base in _EXTENDED:
            if isinstance(value, base):
                content = str.__str__(value) if isinstance(value, str) else base(value)
                return _Object(id(value), kind.__name__, ("__str__", "__repr__"), "", self.pack(content))
        interface = next((name for name, base in _INTERFACES.items() if isinstance(value, base)), "")
        return _Object(id(value), kind.__name__, _special_methods(kind), interface, None)

    def unpack(self, value: Any) -> Any:
        kind = type(value)
        if kind in PLAIN_SCALARS:
            return value
        if kind is dict:
            return {self.unpack(key): self.unpack(item) for key, item in value.items()}
        if kind is list or kind in _COLLECTIONS:
            return kind(map(self.unpack, value))
        match value:
            case _Lazy(items):
                return (LazyDict if type(items) is dict else LazyList)(self.unpack(items))
            case _Returning(number):
                return self._objects[number]
            case _Unread(number):
                return Pending(number, lambda number: self.request(number, "resolve"))
            case _Unusable(number, undefined):
                return self._tied(object.__new__(_RemoteUndefined if undefined else _RemoteFailure), number)
            case _Object():
                return self._proxy(value)
            case _Raised(type_name, message):
                raise getattr(builtins, type_name)(message)
            case _Stopped(marker):
                raise MarkerUsedError(self.unpack(marker))
        return self._adopt(value)

    def _proxy(self, described: _Object) -> Any:
        content = () if described.content is None else (self.unpack(described.content),)
        base: Any = type(content[0]) if content else _INTERFACES.get(described.interface, object)
        return self._tied(_proxy_class(described.type_name, described.methods, base)(*content), described.number)

    def _tied(self, remote: Any, number: int) -> Any:
        remote._references = self
        remote._number = number
        return remote

    def request(self, number: int, operation: str, /, *args: Any, **options: Any) -> Any:
        return self.unpack(self._ask(number, operation, self.pack(args), self.pack(options)))

    def apply(self, simplify: Callable[[Any], Any], number: int, operation: str, args: Any, options: Any) -> Any:
        """Do what the other end asked of an object. `simplify` strips the result of this end's own containers."""
        function = _OPERATIONS.get(operation) or partial(_call_method, operation)
        try:
            with lenient():
                result = function(self._objects[number], *self.unpack(args), **self.unpack(options))
                if result is NotImplemented:
                    return result
                steps = isinstance(result, Iterator) and operation in ("__iter__", "__reversed__")
                return self.pack(result if steps else simplify(result))
        except MarkerUsedError as used:
            return self.stopped_by(used.marker)
        except CallboardError:
            raise
        except Exception as error:
            return _Raised(_builtin_type(error), str(error.args[0] if len(error.args) == 1 else error))

    def stopped_by(self, marker: Marker) -> Any:
        """An answer that raises MarkerUsedError where it is unpacked."""
        return _Stopped(self.pack(marker))


def _call_method(name: str, target: Any, /, *args: Any, **options: Any) -> Any:
    return getattr(type(target), name)(target, *args, **options)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "getattr": getattr,
    "resolve": resolve,
    "explain": lambda marker: marker._error(),
}


def _builtin_type(error: Exception) -> str:
    """The nearest that takes a message alone."""
    names = (kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return next(name for name in names if not name.startswith(("Unicode", "ExceptionGroup", "BaseExceptionGroup")))


@cache
def _special_methods(kind: type) -> tuple[str, ...]:
    # Not `getattr`, which would also find the methods of the class's own class.
    return tuple(name for name in _SPECIAL_METHODS if any(vars(base).get(name) for base in kind.__mro__))


class _Remote:
    __slots__ = ()
    _references: References
    _number: int


class _Proxy(_Remote):
    def __getattr__(self, name: str) -> Any:
        if name in ("_references", "_number") or (name.startswith("__") and name != "__html__"):
            raise AttributeError(name)
        return self._references.request(self._number, "getattr", name)


@cache
def _proxy_class(type_name: str, methods: tuple[str, ...], base: type) -> type:
    """Python looks for special methods in the class, so each kind of object needs one of its own."""

    def forwarding(name: str) -> Callable[..., Any]:
        return lambda self, /, *args, **options: self._references.request(self._number, name, *args, **options)

    members = {name: forwarding(name) for name in methods}
    made: type = type(base)(type_name, (_Proxy, base), {**members, "__module__": "plugin"})
    return made


class _RemoteMarker(_Remote):
    def _error(self) -> Any:
        return self._references.request(self._number, "explain")


class _RemoteUndefined(_RemoteMarker, Undefined):
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A plugin that accepts markers knows them by Ansible's class."""
        theirs = sys.modules.get("ansible._internal._templating._jinja_common")
        return getattr(theirs, "UndefinedMarker", type(self))


class _RemoteFailure(_RemoteMarker, Failure):
    pass
