"""Running lookups, for `lookup()`, `query()` and `with_*`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import TemplateError
from ..plugin_loader import lookup_loader
from ..runtime import display
from ..source import origin_of, trusted
from .lazy import guarded
from .lookup_context import Lookup, LookupContext
from .materialise import Materialiser
from .plugin_calls import BUNDLED, first_marker, plugin_failed
from .values import OMIT, EmbeddedTemplate, Marker, MarkerUsedError, state, takes_markers

if TYPE_CHECKING:
    from .templar import Templar


@takes_markers
def lookup(name: str, /, *terms: Any, wantlist: bool = False, errors: str = "strict", **options: Any) -> Any:
    assert state.scope is not None
    options.pop("allow_unsafe", None)
    call = _find(name)
    try:
        values = call([_render_literals(term) for term in terms], options, LookupContext(state.scope.templar))
    except TemplateError as error:
        if errors not in ("warn", "ignore"):
            raise
        if errors == "warn":
            display.warn(f"An error occurred while running the lookup plugin '{name}': {error}", error.origin)
        return [] if wantlist else None
    if wantlist or not isinstance(values, list) or not values:
        return values
    if len(values) == 1:
        return values[0]
    return ",".join(values) if all(isinstance(value, str) for value in values) else values


@takes_markers
def query(name: str, /, *terms: Any, **options: Any) -> Any:
    return lookup(name, *terms, **{**options, "wantlist": True})


def run_for_loop(templar: Templar, name: str, terms: Any, action: str) -> Any:
    call = _find(name)
    if isinstance(terms, Marker):
        raise MarkerUsedError(terms)
    if terms is OMIT:
        raise TemplateError("A template was resolved to an Omit scalar.")
    terms = terms if isinstance(terms, list) else list(terms) if isinstance(terms, tuple) else [terms]
    return call(terms, {}, LookupContext(templar, action))


def _find(name: Any) -> Lookup:
    if isinstance(name, Marker):
        raise MarkerUsedError(name)
    if not isinstance(name, str):
        raise TemplateError("The name of a lookup must be a string.")
    if (ref := lookup_loader.find(name)) is None:
        hint = lookup_loader.missing(name).hint
        raise TemplateError(f"The lookup plugin '{name}' was not found.", origin_of(name), hint)
    return partial(_call, lookup_loader.get(name), str(name), ref.finder != BUNDLED)


def _call(
    plugin: Lookup, name: str, foreign: bool, terms: list[Any], options: dict[str, Any], context: LookupContext
) -> Any:
    lenient = hasattr(plugin, "takes_markers")
    if not lenient and (marker := first_marker(terms, options)) is not None:
        raise MarkerUsedError(marker)
    outer, state.strict = state.strict, not lenient
    try:
        if foreign:
            terms, options = Materialiser().materialise(terms), Materialiser().materialise(options)
        values = plugin(terms, options, context)
        return guarded(values) if type(values) is list else values
    except MarkerUsedError:
        raise
    except Exception as error:
        raise plugin_failed("lookup", name, error) from error
    finally:
        state.strict = outer


def _render_literals(term: Any) -> Any:
    if type(term) is EmbeddedTemplate:
        return render_embedded(term)
    if type(term) is list:
        return guarded([_render_literals(item) for item in term])
    if type(term) is dict:
        return guarded({key: _render_literals(item) for key, item in term.items()})
    return term


def render_embedded(literal: EmbeddedTemplate) -> Any:
    """Render the old form `lookup('file', '{{ directory }}/x')`, or `when: name == '{{ other }}'`."""
    assert state.scope is not None
    if not state.scope.templar.settings.allow_embedded_templates:
        return str(literal)
    display.warn("Jinja constant strings should not contain embedded templates.", state.origin)
    return state.scope.rendering.prepare(trusted(literal, state.origin))
