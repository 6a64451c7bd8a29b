"""Running lookups, for `lookup()`, `query()` and `with_*`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .. import display
from ..errors import CallboardError, TemplateError
from ..plugin_api.lookup import LookupContext
from ..plugin_loader import lookup_loader
from ..source import trusted
from .final import Finisher
from .plugin_calls import plugin_failed
from .values import EmbeddedTemplate, Marker, MarkerUsedError, state, takes_markers

if TYPE_CHECKING:
    from .templar import Templar


@takes_markers
def lookup(name: str, /, *terms: Any, wantlist: bool = False, errors: str = "strict", **options: Any) -> Any:
    assert state.scope is not None
    options.pop("allow_unsafe", None)
    context = LookupContext(state.scope.templar)
    plugin, full_name = _find(name)
    try:
        values = _call(plugin, full_name, [_render_literals(term) for term in terms], options, context)
    except TemplateError as error:
        if errors not in ("warn", "ignore"):
            raise
        if errors == "warn":
            display.warn(f"An error occurred while running the lookup plugin '{name}': {error}", error.origin)
        return [] if wantlist else None
    if wantlist or not values or not isinstance(values, list):
        return values
    if len(values) == 1:
        return values[0]
    return ",".join(values) if all(isinstance(value, str) for value in values) else values


@takes_markers
def query(name: str, /, *terms: Any, **options: Any) -> Any:
    return lookup(name, *terms, **{**options, "wantlist": True})


def run_for_loop(templar: Templar, name: str, terms: Any, action: str) -> Any:
    plugin, full_name = _find(name)
    if isinstance(terms, Marker) and not hasattr(plugin, "takes_markers"):
        raise MarkerUsedError(terms)
    terms = terms if isinstance(terms, list) else list(terms) if isinstance(terms, tuple) else [terms]
    return _call(plugin, full_name, terms, {}, LookupContext(templar, action))


def _find(name: str) -> tuple[Any, str]:
    if not isinstance(name, str):
        raise TemplateError("The name of a lookup must be a string.")
    try:
        if (ref := lookup_loader.find(name)) is None:
            raise TemplateError(f"The lookup plugin '{name}' was not found.", None, lookup_loader.missing(name).hint)
        return lookup_loader.get(name), str(name)
    except CallboardError as error:
        raise TemplateError(error.message, error.origin, error.hint) from error


def _call(plugin: Any, name: str, terms: list[Any], options: dict[str, Any], context: LookupContext) -> Any:
    if not hasattr(plugin, "takes_markers"):
        terms = Finisher().finish(terms)
        options = Finisher().finish(options)
    try:
        return plugin(terms, options, context)
    except MarkerUsedError:
        raise
    except Exception as error:
        raise plugin_failed("lookup", name, error) from error


def _render_literals(term: Any) -> Any:
    if type(term) is EmbeddedTemplate:
        return render_embedded(term)
    if type(term) is list:
        return [_render_literals(item) for item in term]
    if type(term) is dict:
        return {key: _render_literals(item) for key, item in term.items()}
    return term


def render_embedded(literal: EmbeddedTemplate) -> Any:
    """Render the old form `lookup('file', '{{ folder }}/x')`, or `when: name == '{{ other }}'`."""
    assert state.scope is not None
    if not state.scope.templar.settings.allow_embedded_templates:
        return str(literal)
    return state.scope.prepare(trusted(literal, state.origin))
