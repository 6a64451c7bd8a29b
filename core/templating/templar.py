"""The one way in to templating."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import CallboardError, LimitError, TemplateError, UndefinedError, suggest
from ..runtime import display
from ..source import Origin, SourceStr, origin_of, trusted, trusted_like
from ..values.convert import type_name
from .materialise import Materialiser
from .rendering import ABSENT, Rendering, TemplateScope, simple_path, too_deep
from .values import OMIT, PLAIN_SCALARS, Marker, MarkerUsedError, looks_like_template, state

if TYPE_CHECKING:
    from ..loader import DataLoader
    from ..settings import Settings

MISSING: Any = object()
_BROKEN_HINT = "Broken conditionals can be allowed for now with the `allow_broken_conditionals` setting."


class Templar:
    """Renders values against one set of raw variables, which it never changes."""

    __slots__ = ("include_path", "loader", "settings", "variables")

    def __init__(self, variables: Mapping[str, Any], loader: DataLoader, settings: Settings) -> None:
        self.variables = variables
        self.loader = loader
        self.settings = settings
        self.include_path: tuple[str, ...] = ()

    def extended(self, more: Mapping[str, Any]) -> Templar:
        templar = Templar(_Overlay(more, self.variables), self.loader, self.settings)  # type: ignore[arg-type]
        templar.include_path = self.include_path
        return templar

    def render(self, value: Any) -> Any:
        """The value as plain data, with every template in it rendered; OMIT if it is omitted itself."""
        kind = type(value)
        if kind in PLAIN_SCALARS or (kind is SourceStr and not looks_like_template(value)):
            return value
        if isinstance(value, dict):
            return {key: done for key, item in value.items() if (done := self.render(item)) is not OMIT}
        if isinstance(value, list):
            return [done for item in value if (done := self.render(item)) is not OMIT]
        return _materialise(Rendering(self).prepare(value), value)

    def evaluate(self, expression: str) -> Any:
        return _materialise(_evaluate(Rendering(self), expression), expression)

    def variable(self, name: str, default: Any = MISSING) -> Any:
        value = TemplateScope(Rendering(self)).get(name)
        if value is not ABSENT and (value := _materialise(value, name)) is not OMIT:
            return value
        if default is MISSING:
            raise UndefinedError(f"'{name}' is undefined", origin_of(name), suggest(name, self.variables))
        return default

    def lazy(self, name: str) -> Any:
        """A variable as a template would see it. Raises KeyError if there is none."""
        raw = self.variables[name]
        return raw if type(raw) in PLAIN_SCALARS else Rendering(self).prepare(raw)

    def render_leniently(self, value: Any) -> tuple[Any, list[str]]:
        """Like `render`, but each undefined part is replaced by a note, and its error is listed."""
        return self._leniently(Rendering.prepare, value)

    def evaluate_leniently(self, expression: str) -> tuple[Any, list[str]]:
        return self._leniently(_evaluate, expression)

    def _leniently(self, start: Callable[[Rendering, Any], Any], source: Any) -> tuple[Any, list[str]]:
        problems: list[str] = []

        def note(marker: Marker) -> str:
            if not isinstance(error := marker._error(), UndefinedError):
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
            if condition[:2] in ("{{", "{%", "{#") and condition[-2:] in ("}}", "%}", "#}"):
                condition = self.render(condition)
                if condition is not None and not isinstance(condition, str):
                    display.deprecated("Conditionals should not be surrounded by templating delimiters.", origin)
                    return self._as_boolean(condition, origin)
        if condition is None or (isinstance(condition, str) and not condition.strip()):
            self._broken("Empty conditional expressions are not allowed.", origin)
            return True
        if not isinstance(condition, str):
            self._broken("Conditional expressions must be strings.", origin)
            return bool(self.render(condition))
        result = _evaluate(Rendering(self), condition, conditional=True)
        return result if type(result) is bool else self._as_boolean(_materialise(result, condition), origin)

    def _as_boolean(self, result: Any, origin: Origin | None) -> bool:
        if result is OMIT:
            raise TemplateError("A template was resolved to an Omit scalar.", origin)
        if type(result) is not bool:
            place = f" at '{source}'" if (source := origin_of(result) or origin) else ""
            self._broken(
                f"Conditional result ({bool(result)}) was derived from value of type '{type_name(result)}'{place}. "
                "Conditionals must have a boolean result.",
                origin,
            )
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
        value = _materialise(self.render_file_lazily(path, overrides, variables, destination, name), path)
        if value is OMIT:
            raise TemplateError("The template's whole result is `omit`.", Origin(str(path)))
        return "" if value is None else str(value)

    def render_file_lazily(
        self,
        path: str,
        overrides: Mapping[str, Any] | None = None,
        variables: Mapping[str, Any] | None = None,
        destination: str | None = None,
        name: str | None = None,
    ) -> Any:
        """A file's result as another template would see it: of any type, and maybe a marker."""
        from .engine import render_text
        from .files import file_variables, include_path, read_template

        text = trusted(read_template(self, path), Origin(str(path)))
        templar = self.extended({**file_variables(self, path, name or path, destination), **(variables or {})})
        templar.include_path = include_path(self, path)
        options = tuple(sorted((key, value) for key, value in (overrides or {}).items() if value is not None))
        return render_text(TemplateScope(Rendering(templar)), text, options)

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
        raise TemplateError("Encountered untrusted template or expression.", None, hint)
    if (path := simple_path(expression)) and (value := rendering.follow(path)) is not ABSENT:
        return value
    from .engine import evaluate

    return evaluate(TemplateScope(rendering), expression, conditional=conditional)


def _materialise(value: Any, source: Any, materialiser: Materialiser | None = None) -> Any:
    if type(value) in Materialiser.ready:
        return value
    outer, state.strict = state.strict, False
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
        state.strict = outer
