"""Jinja, set up to give native values, to read variables lazily and to keep private attributes private."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import jinja2
from jinja2.lexer import Lexer
from jinja2.runtime import BlockReference, Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace, missing

from ..errors import LimitError
from ..runtime.current import current
from ..source import SourceDict, SourceList, SourceStr
from ..values.convert import type_name
from .compiler import NativeCodeGenerator, RawStringLexer
from .functions import FUNCTIONS
from .lazy import LazyDict, LiteralDict, LiteralList, guarded, reach, resolve, without_literals
from .lookups import render_embedded
from .markers import Undefined
from .materialise import SIZE_LIMIT, printable
from .plugin_calls import filters, tests
from .rendering import DICT_ATTRIBUTES, Names, TemplateScope
from .values import ABSENT, OMIT, TEXT_LIMIT, VIEWS, EmbeddedTemplate, Marker, MarkerUsedError, refuse_markers, state

_TEXT = (str, SourceStr)
_SOURCE_TYPES = (SourceStr, SourceDict, SourceList)


def join_output(output: Iterable[Any]) -> Any:
    """A single value keeps its type. Several become text. None is no value at all."""
    values = list(islice(output, SIZE_LIMIT + 1))
    if len(values) > SIZE_LIMIT:
        raise _too_large()
    if len(values) != 1:
        values = [value for value in values if value is not None]
    if len(values) == 1:
        value = values[0]
        limit = TEXT_LIMIT if isinstance(value, str) else SIZE_LIMIT
        if isinstance(value, (str, list)) and len(value) > limit:
            raise _too_large()
        return value
    if not values:
        return None
    pieces = [value if type(value) in _TEXT else _as_text(value) for value in values]
    if sum(map(len, pieces)) > TEXT_LIMIT:
        raise _too_large()
    return "".join(pieces)


def _too_large() -> LimitError:
    limits = f"{TEXT_LIMIT:,} characters or {SIZE_LIMIT:,} items"
    return LimitError(f"A template's output is larger than the limit of {limits}.", state.origin)


def _as_text(value: Any) -> str:
    if value is None or value is OMIT:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    return str(printable(value, state.scope.rendering.on_marker if state.scope else None))


class _Context(Context):
    """Jinja's own context copies all variables for each include, which would render them all."""

    parent: Any

    def resolve_or_missing(self, key: str) -> Any:
        if key in self.vars:
            return self.vars[key]
        names = self.parent
        if key in names.local:
            return names.local[key]
        value = ABSENT if names.scope is None else names.scope.get(key)
        return names.globals.get(key, missing) if value is ABSENT else value

    def resolve_unread(self, key: str) -> Any:
        """For a name that the template only reaches into."""
        names = self.parent
        if key in self.vars or key in names.local or names.scope is None:
            return self.resolve_or_missing(key)
        value = names.scope.unread(key)
        return names.globals.get(key, missing) if value is ABSENT else value

    def __contains__(self, name: str) -> bool:
        return self.resolve_or_missing(name) is not missing

    def get_all(self) -> Any:
        if not self.vars:
            return self.parent
        return self.parent.with_local(ChainMap(self.vars, self.parent.local))

    def derived(self, locals: dict[str, Any] | None = None) -> Context:
        context = super().derived()  # given the locals, it would copy the names into a dict
        context.parent = _with_locals(self.get_all(), locals)
        return context


def _with_locals(names: Names, more: Mapping[str, Any] | None) -> Any:
    if not more:
        return names
    assigned = {key: value for key, value in more.items() if value is not missing}
    return names.with_local({**names.local, **assigned})


class _Module(jinja2.environment.TemplateModule):
    def __str__(self) -> str:
        return "".join(map(_as_text, self._body_stream))


class Template(jinja2.Template):
    is_file = False
    header_lines = 0

    def run(self, scope: TemplateScope) -> Iterator[Any]:
        names: Any = Names(scope, {}, self.environment.globals)  # in place of the dict that Jinja expects
        return self.root_render_func(_Context(self.environment, names, self.name, self.blocks))

    def new_context(self, vars: Any = None, shared: bool = False, locals: Mapping[str, Any] | None = None) -> Context:
        names = vars if type(vars) is Names else Names(None, vars or {}, self.globals)
        return _Context(self.environment, _with_locals(names, locals), self.name, self.blocks)

    def make_module(self, vars: Any = None, shared: bool = False, locals: Mapping[str, Any] | None = None) -> _Module:
        return _Module(self, self.new_context(vars, shared, locals))

    def _get_default_module(self, ctx: Context | None = None) -> _Module:
        # Not kept, as Jinja would: compiled templates are shared between hosts, and a module can be changed.
        return self.make_module()


class Environment(SandboxedEnvironment):
    code_generator_class = NativeCodeGenerator
    context_class = _Context
    template_class = Template
    concat = staticmethod(join_output)
    read = staticmethod(resolve)

    def __init__(self, *, literal_backslashes: bool, conditional: bool = False, **options: Any) -> None:
        options.setdefault("trim_blocks", True)
        super().__init__(undefined=Undefined, optimized=False, cache_size=0, **options)
        self.filters = filters  # type: ignore[assignment]
        self.tests = tests  # type: ignore[assignment]
        self.globals.update(FUNCTIONS)
        self._conditional = conditional
        self._lexer = RawStringLexer(self) if literal_backslashes else Lexer(self)

    @property
    def lexer(self) -> Lexer:
        return self._lexer

    @property
    def not_cancelled(self) -> None:
        """Read at each turn of a loop, so that a task's timeout can end a template that runs away."""
        current.cancellation.check()

    def literal_list(self, items: list[Any]) -> Any:
        return guarded(LiteralList(items))

    def literal_dict(self, items: dict[Any, Any]) -> Any:
        return guarded(LiteralDict(items))

    def embedded(self, text: str) -> Any:
        return render_embedded(EmbeddedTemplate(text)) if self._conditional else EmbeddedTemplate(text)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if attr == "origin" and isinstance(obj, _SOURCE_TYPES):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Undefined:
        return Undefined(f"access to attribute {attribute!r} of {type_name(obj)!r} object is unsafe.", name=attribute)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) in (dict, LazyDict) and attribute not in DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else Undefined(obj=obj, name=attribute)
        if isinstance(obj, Marker):
            return obj
        if attribute.startswith("_"):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except (TypeError, LookupError):
            if isinstance(argument, Marker):
                raise MarkerUsedError(argument) from None
            return super().getitem(obj, argument)

    def reach_attribute(self, obj: Any, attribute: str) -> Any:
        item = ABSENT if attribute in DICT_ATTRIBUTES else reach(obj, attribute)
        return self.getattr(resolve(obj), attribute) if item is ABSENT else item

    def reach_item(self, obj: Any, argument: Any) -> Any:
        item = reach(obj, argument)
        return self.getitem(resolve(obj), argument) if item is ABSENT else item

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """A call that uses a marker, be it the function, an argument or an item of one, has it as its result."""
        was_strict = state.strict
        try:
            if _takes_markers(function):
                state.strict = False
            else:
                refuse_markers(args, kwargs)
                state.strict = not isinstance(function, BlockReference)
            if kwargs:
                kwargs = {name: without_literals(value) for name, value in kwargs.items()}
            result = super().call(context, function, *map(without_literals, args), **kwargs)
            if isinstance(result, VIEWS):
                result = LiteralList(result)
            return without_literals(result)
        except MarkerUsedError as used:
            return used.marker
        finally:
            state.strict = was_strict


def _takes_markers(function: Any) -> bool:
    """Macros, recursive loops and namespaces only pass their arguments on to more of the template."""
    return isinstance(function, (Macro, LoopContext)) or function is Namespace or hasattr(function, "takes_markers")
