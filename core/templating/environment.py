"""Jinja, set up to give native values, to read variables lazily and to keep private attributes private."""

from __future__ import annotations

import datetime
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.lexer import Lexer
from jinja2.runtime import BlockReference, Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace, missing

from ..errors import LimitError
from ..runtime.current import current
from ..source import SourceDict, SourceList, SourceStr
from ..values.convert import type_name
from .lazy import LazyDict, LiteralDict, LiteralList, guarded, without_literals
from .lookups import lookup, query, render_embedded
from .markers import Undefined
from .materialise import SIZE_LIMIT, printable
from .plugin_calls import filters, first_marker, tests
from .rendering import ABSENT, DICT_ATTRIBUTES, TemplateScope
from .values import OMIT, TEXT_LIMIT, VIEWS, EmbeddedTemplate, Marker, MarkerUsedError, looks_like_template, state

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
        if isinstance(value, str | list) and len(value) > (TEXT_LIMIT if isinstance(value, str) else SIZE_LIMIT):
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


class _Generator(CodeGenerator):
    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        if not isinstance(node, nodes.TemplateData):
            raise nodes.Impossible
        return node.data

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write("(")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write(")")

    def visit_Const(self, node: nodes.Const, frame: Frame) -> None:
        if isinstance(node.value, str) and looks_like_template(node.value):
            self.write(f"environment.embedded({node.value!r})")
        else:
            super().visit_Const(node, frame)

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        node.body.insert(0, nodes.ExprStmt(nodes.EnvironmentAttribute("not_cancelled"), lineno=node.lineno))
        super().visit_For(node, frame)

    def visit_List(self, node: nodes.List, frame: Frame) -> None:
        self.write("environment.literal_list(")
        super().visit_List(node, frame)
        self.write(")")

    def visit_Dict(self, node: nodes.Dict, frame: Frame) -> None:
        self.write("environment.literal_dict(")
        super().visit_Dict(node, frame)
        self.write(")")


class _LiteralBackslashLexer(Lexer):
    """In a playbook's `{{ }}`, a backslash in a string stands for itself: YAML has had its turn at escapes."""

    def tokeniter(self, *args: Any, **kwargs: Any) -> Iterator[tuple[int, str, str]]:
        printing = False
        for line, token, text in super().tokeniter(*args, **kwargs):
            if token in ("variable_begin", "variable_end"):
                printing = token == "variable_begin"
            yield line, token, text.replace("\\", "\\\\") if printing and token == "string" else text


class Names:
    """What a template can name: values set by the templates around it, then variables, then Jinja's globals."""

    __slots__ = ("local", "scope")

    def __init__(self, scope: TemplateScope | None, local: Mapping[str, Any]) -> None:
        self.scope = scope
        self.local = local


class _Context(Context):
    """Jinja's own context copies all variables for each include, which would render them all."""

    parent: Any

    def resolve_or_missing(self, key: str) -> Any:
        if key in self.vars:
            return self.vars[key]
        names = self.parent
        if key in names.local:
            return names.local[key]
        if names.scope is not None and (value := names.scope.get(key)) is not ABSENT:
            return value
        return self.environment.globals.get(key, missing)

    def __contains__(self, name: str) -> bool:
        return self.resolve_or_missing(name) is not missing

    def get_all(self) -> Any:
        return Names(self.parent.scope, ChainMap(self.vars, self.parent.local)) if self.vars else self.parent

    def derived(self, locals: dict[str, Any] | None = None) -> Context:
        context = _Context(self.environment, _with_locals(self.get_all(), locals), self.name, {})
        context.eval_ctx = self.eval_ctx
        context.blocks.update((name, list(blocks)) for name, blocks in self.blocks.items())
        return context


def _with_locals(names: Names, more: Mapping[str, Any] | None) -> Any:
    if not more:
        return names
    return Names(names.scope, {**names.local, **{key: value for key, value in more.items() if value is not missing}})


class _Module(jinja2.environment.TemplateModule):
    def __str__(self) -> str:
        return "".join(map(_as_text, self._body_stream))


class Template(jinja2.Template):
    is_file = False
    header_lines = 0

    def run(self, scope: TemplateScope) -> Iterator[Any]:
        return self.root_render_func(_Context(self.environment, Names(scope, {}), self.name, self.blocks))  # type: ignore[arg-type]

    def new_context(self, vars: Any = None, shared: bool = False, locals: Mapping[str, Any] | None = None) -> Context:
        names = vars if type(vars) is Names else Names(None, vars or {})
        return _Context(self.environment, _with_locals(names, locals), self.name, self.blocks)

    def make_module(self, vars: Any = None, shared: bool = False, locals: Mapping[str, Any] | None = None) -> _Module:
        return _Module(self, self.new_context(vars, shared, locals))

    def _get_default_module(self, ctx: Context | None = None) -> _Module:
        # Not kept, as Jinja would: compiled templates are shared between hosts, and a module can be changed.
        return self.make_module()


def _now(utc: bool = False, fmt: str | None = None) -> datetime.datetime | str:
    moment = datetime.datetime.now(datetime.UTC).replace(tzinfo=None) if utc else datetime.datetime.now()
    return moment.strftime(fmt) if fmt else moment


def _undef(hint: str | None = None) -> Undefined:
    return Undefined(hint or "Mandatory variable has not been overridden")


class Environment(SandboxedEnvironment):
    code_generator_class = _Generator
    context_class = _Context
    template_class = Template
    concat = staticmethod(join_output)

    def __init__(self, *, literal_backslashes: bool, conditional: bool = False, **options: Any) -> None:
        super().__init__(undefined=Undefined, optimized=False, cache_size=0, **{"trim_blocks": True, **options})
        self.filters = filters  # type: ignore[assignment]
        self.tests = tests  # type: ignore[assignment]
        self.globals.update(range=range, now=_now, undef=_undef, lookup=lookup, query=query, q=query)
        self._conditional = conditional
        self._lexer = (_LiteralBackslashLexer if literal_backslashes else Lexer)(self)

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
        return super().is_safe_attribute(obj, attr, value) and not isinstance(
            obj, _SOURCE_TYPES if attr == "origin" else ()
        )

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

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(__obj, Marker):
            return __obj
        lenient = isinstance(__obj, Macro | LoopContext) or __obj is Namespace or hasattr(__obj, "takes_markers")
        if not lenient and (marker := first_marker(args, kwargs)) is not None:
            return marker
        if kwargs:
            kwargs = {key: without_literals(value) for key, value in kwargs.items()}
        outer, state.strict = state.strict, not lenient and not isinstance(__obj, BlockReference)
        try:
            result = super().call(__context, __obj, *map(without_literals, args), **kwargs)
            if isinstance(result, VIEWS):
                return guarded([without_literals(item) for item in result])
            return without_literals(result)
        except MarkerUsedError as used:
            return used.marker
        finally:
            state.strict = outer
