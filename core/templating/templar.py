"""The one way in to templating."""

from __future__ import annotations

import os
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import CallboardError, LimitError, TemplateError, UndefinedError, suggest
from ..loader import DataLoader
from ..runtime import display
from ..settings import Settings
from ..source import Origin, SourceStr, origin_of, trusted, trusted_like
from ..values.convert import type_name
from .files import file_variables, managed_notice, read_template, with_templates_directories
from .lazy import peek
from .materialise import Materialiser
from .rendering import Rendering, TemplateScope, simple_path, too_deep
from .values import ABSENT, OMIT, PLAIN_SCALARS, Marker, MarkerUsedError, looks_like_template, state

MISSING: Any = object()
_BROKEN_HINT = "The setting `allow_broken_conditionals` makes this a warning."


class Templar:
    """Renders values against one set of raw variables, which it never changes."""

    __slots__ = ("include_path", "listed", "loader", "settings", "variables")

    def __init__(self, variables: Mapping[str, Any], loader: DataLoader, settings: Settings) -> None:
        self.variables = variables
        self.loader = loader
        self.settings = settings
        self.include_path: tuple[str, ...] = ()
        self.listed: Mapping[str, Any] | None = None  # what `vars` holds, if not all of `variables`

    def extended(self, more: Mapping[str, Any]) -> Templar:
        templar = Templar(_Overlay(more, self.variables), self.loader, self.settings)  # type: ignore[arg-type]
        templar.include_path = self.include_path
        templar.listed = self.listed
        return templar

    def render(self, value: Any) -> Any:
        """The value as plain data, with every template in it rendered; OMIT if it is omitted itself."""
        kind = type(value)
        if kind in PLAIN_SCALARS or (kind is SourceStr and not looks_like_template(value)):
            return value
        if isinstance(value, dict):
            rendered = {}
            for key, raw in value.items():
                item = self.render(raw)
                if item is not OMIT:
                    rendered[key] = item
            return rendered
        if isinstance(value, list):
            return [item for item in map(self.render, value) if item is not OMIT]
        return _materialise(Rendering(self).prepare(value), value)

    def render_keys(self, template: Any) -> Any:
        """Like `render`, but each value of a resulting dictionary is a `Deferred`, and one that is omitted stays."""
        value = Rendering(self).prepare(template)
        if not isinstance(value, dict):
            value = _materialise(value, template)
        return {key: Deferred(value, key, template) for key in value} if isinstance(value, dict) else value

    def evaluate(self, expression: str) -> Any:
        return _materialise(_evaluate(Rendering(self), expression), expression)

    def variable(self, name: str, default: Any = MISSING) -> Any:
        value = TemplateScope(Rendering(self)).get(name)
        value = OMIT if value is ABSENT else _materialise(value, name)
        if value is not OMIT:
            return value
        if default is MISSING:
            raise UndefinedError(f"'{name}' is undefined", origin_of(name), suggest(name, self.variables))
        return default

    def lazy(self, name: str) -> Any:
        """A variable as a template would see it. Raises KeyError if there is none."""
        return self.prepare(self.variables[name])

    def prepare(self, raw: Any) -> Any:
        return raw if type(raw) in PLAIN_SCALARS else Rendering(self).prepare(raw)

    def render_leniently(self, value: Any) -> tuple[Any, list[str]]:
        """Like `render`, but each undefined part is replaced by a note, and its error is listed."""
        return self._leniently(Rendering.prepare, value)

    def evaluate_leniently(self, expression: str) -> tuple[Any, list[str]]:
        return self._leniently(_evaluate, expression)

    def _leniently(self, start: Callable[[Rendering, Any], Any], source: Any) -> tuple[Any, list[str]]:
        problems: list[str] = []

        def note(marker: Marker) -> str:
            error = marker._error()
            if not isinstance(error, UndefinedError):
                raise MarkerUsedError(marker)
            problems.append(error.message)
            return f"<< error {len(problems)} - {problems[-1]} >>"

        return _materialise(start(Rendering(self, note), source), source, Materialiser(note)), problems

    def is_true(self, condition: Any) -> bool:
        if type(condition) is bool:
            return condition
        try:
            return self._decide(condition, origin_of(condition))
        except UndefinedError as error:
            message = f"Error while evaluating conditional: {error.message}"
            raise UndefinedError(message, error.origin, error.hint) from None

    def _decide(self, condition: Any, origin: Origin | None) -> bool:
        if isinstance(condition, str):
            condition = trusted_like(condition.strip(), condition)
            if condition.startswith(("{{", "{%", "{#")) and condition.endswith(("}}", "%}", "#}")):
                condition = self.render(condition)  # to the answer, or to the expression that gives it
                if not isinstance(condition, str | None):
                    display.deprecated("A conditional is already an expression: leave out the `{{ }}`.", origin)
                    return self._as_boolean(condition, origin)
        if condition is None or (isinstance(condition, str) and not condition.strip()):
            self._broken("The conditional is empty.", origin)
            return True
        if not isinstance(condition, str):
            self._broken(f"The conditional is a value of type '{type_name(condition)}', not an expression.", origin)
            return bool(self.render(condition))
        result = _evaluate(Rendering(self), condition, conditional=True)
        return result if type(result) is bool else self._as_boolean(_materialise(result, condition), origin)

    def _as_boolean(self, result: Any, origin: Origin | None) -> bool:
        if result is OMIT:
            raise TemplateError("A conditional cannot be `omit`.", origin)
        if type(result) is not bool:
            source = origin_of(result)
            place = f", from {source}," if source else ""
            found = f"a value of type '{type_name(result)}'{place} that would count as {bool(result)}"
            self._broken(f"Conditionals must have a boolean result, and this one gave {found}.", origin)
        return bool(result)

    def _broken(self, message: str, origin: Origin | None) -> None:
        if not self.settings.allow_broken_conditionals:
            raise TemplateError(message, origin, _BROKEN_HINT)
        display.deprecated(message, origin)

    def render_file(
        self,
        path: str,
        *,
        overrides: Mapping[str, Any] | None = None,
        variables: Mapping[str, Any] | None = None,
        destination: str | None = None,
        name: str | None = None,
    ) -> str:
        """Render a template file as text. `name` is the file's name as the user wrote it."""
        include_path = with_templates_directories([*self._search_path(), self.loader.basedir, os.path.dirname(path)])
        result = self.render_file_lazily(
            path, overrides, variables, destination=destination, name=name, include_path=include_path
        )
        value = _materialise(result, path)
        if value is OMIT:
            raise TemplateError("The template's whole result is `omit`.", Origin(str(path)))
        return "" if value is None else str(value)

    def render_file_lazily(
        self,
        path: str,
        overrides: Mapping[str, Any] | None = None,
        variables: Mapping[str, Any] | None = None,
        *,
        destination: str | None = None,
        name: str | None = None,
        include_path: tuple[str, ...] = (),
    ) -> Any:
        """A file's result as another template would see it: of any type, and maybe a marker.

        By default, as in the `template` lookup, the file's neighbours are the first choice of `{% include %}`.
        """
        from .engine import render_text

        text = trusted(read_template(self.loader, path), Origin(str(path)))
        described = file_variables(path, name or path, destination)
        if "ansible_managed" not in self.variables:
            described["ansible_managed"] = managed_notice(self.settings.ansible_managed, described)
        templar = self.extended({**described, **(variables or {})})
        templar.include_path = include_path or (os.path.dirname(path), *with_templates_directories(self._search_path()))
        options = tuple(sorted((key, value) for key, value in (overrides or {}).items() if value is not None))
        return render_text(TemplateScope(Rendering(templar)), text, options)

    def _search_path(self) -> Sequence[str]:
        return self.variables.get("ansible_search_path") or [self.loader.basedir]

    def lookup_items(self, name: str, terms: Any, action: str) -> list[Any]:
        """The items of `with_NAME`, from its terms as they were written."""
        from .lookups import run_for_loop

        if isinstance(terms, str):
            terms = trusted_like(terms.strip(), terms)
        try:
            items = run_for_loop(self, name, Rendering(self).prepare(terms), action)
        except MarkerUsedError as used:
            items = used.marker
        except CallboardError as error:
            error.origin = error.origin or origin_of(terms, name)
            raise
        items = _materialise(items, terms)
        return items if isinstance(items, list) else [items]


class Deferred(NamedTuple):
    """A value in a template's result, which is rendered only if it is wanted."""

    mapping: dict[Any, Any]
    key: Any
    template: Any

    def render(self) -> Any:
        return _materialise(peek(self.mapping, self.key, None), self.template)


class _Overlay(ChainMap[str, Any]):
    """ChainMap's own `get` and `in` are several times slower."""

    def get(self, key: str, default: Any = None) -> Any:
        more, below = self.maps
        return more[key] if key in more else below.get(key, default)

    def __contains__(self, key: object) -> bool:
        return key in self.maps[0] or key in self.maps[1]


def _evaluate(rendering: Rendering, expression: str, conditional: bool = False) -> Any:
    if type(expression) is not SourceStr:
        if not isinstance(expression, str):
            raise TemplateError(f"Expressions must be strings, not '{type_name(expression)}'.", origin_of(expression))
        hint = "Text that came from a host, a lookup, `!unsafe` or another template is never evaluated."
        raise TemplateError("This is an untrusted template or expression, so it cannot be evaluated.", hint=hint)
    path = simple_path(expression)
    value = rendering.follow(path) if path else ABSENT
    if value is not ABSENT:
        return value
    from .engine import evaluate

    return evaluate(TemplateScope(rendering), expression, conditional=conditional)


def _materialise(value: Any, source: Any, materialiser: Materialiser | None = None) -> Any:
    if type(value) in Materialiser.ready:
        return value
    was_strict = state.strict
    state.strict = False
    try:
        return (materialiser or Materialiser()).materialise(value)
    except MarkerUsedError as used:
        error = used.marker._error()
        error.origin = error.origin or origin_of(source)
        raise error from None
    except (TemplateError, LimitError) as error:
        error.origin = error.origin or origin_of(source)
        raise
    except RecursionError:
        raise too_deep(source) from None
    finally:
        state.strict = was_strict
