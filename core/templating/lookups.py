"""Running lookups, for `lookup()`, `query()` and `with_*`."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..errors import TemplateError
from ..plugin_loader import lookup_loader
from ..runtime import display, rehearsal
from ..source import origin_of, trusted
from .exports import postpone_side_effects
from .lazy import guarded
from .lookup_context import Lookup, LookupContext
from .materialise import Materialiser
from .plugin_calls import plugin_failed
from .templar import Templar
from .values import OMIT, EmbeddedTemplate, Marker, MarkerUsedError, refuse_markers, state, takes_markers

_FORGIVEN = object()
_ENTRY_POINT = "entry point"


@takes_markers
def lookup(name: str, /, *terms: Any, wantlist: bool = False, **options: Any) -> Any:
    values = _values(name, terms, options)
    if values is _FORGIVEN:
        return [] if wantlist else None
    return values if wantlist else _as_one_value(values)


@takes_markers
def query(name: str, /, *terms: Any, **options: Any) -> Any:
    options["wantlist"] = True
    return lookup(name, *terms, **options)


def _values(name: str, terms: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """What the plugin returns, or _FORGIVEN if it failed and the `errors` option allows that."""
    assert state.scope is not None
    errors = options.pop("errors", "strict")
    options.pop("allow_unsafe", None)  # a lookup's result is never rendered, with or without it
    call = _find(name)
    try:
        return call(list(map(_render_literals, terms)), options, LookupContext(state.scope.templar))
    except TemplateError as error:
        if errors == "warn":
            display.warn(f"The lookup '{name}' gives no value: {error}", error.origin)
        elif errors != "ignore":
            raise
        return _FORGIVEN


def _as_one_value(values: Any) -> Any:
    """A list of one is its item, and a list of several texts is those texts with commas between."""
    match values:
        case list([only]):
            return only
        case list([_, *_]) if all(isinstance(value, str) for value in values):
            return ",".join(values)
    return values


def run_for_loop(templar: Templar, name: str, terms: Any, action: str) -> Any:
    call = _find(name)
    if isinstance(terms, Marker):
        raise MarkerUsedError(terms)
    if terms is OMIT:
        raise TemplateError(f"The value of with_{name} cannot be `omit`.")
    if isinstance(terms, tuple):
        terms = list(terms)
    elif not isinstance(terms, list):
        terms = [terms]
    return call(terms, {}, LookupContext(templar, action))


def _find(name: Any) -> Lookup:
    if isinstance(name, Marker):
        raise MarkerUsedError(name)
    if not isinstance(name, str):
        raise TemplateError("The name of a lookup must be a string.")
    if (ref := lookup_loader.find(name)) is None:
        hint = lookup_loader.missing(name).hint
        raise TemplateError(f"The lookup plugin '{name}' was not found.", origin_of(name), hint)
    return partial(_call, lookup_loader.get(name), str(name), ref.finder == _ENTRY_POINT)


def _call(
    plugin: Lookup, name: str, from_package: bool, terms: list[Any], options: dict[str, Any], context: LookupContext
) -> Any:
    postpone_side_effects()
    rehearsal.refuse()
    lenient = hasattr(plugin, "takes_markers")
    if not lenient:
        refuse_markers(terms, options)
    was_strict = state.strict
    state.strict = not lenient
    try:
        if from_package:
            terms = Materialiser().materialise(terms)
            options = Materialiser().materialise(options)
        values = plugin(terms, options, context)
        if type(values) is list and len(values) == 1 and isinstance(values[0], str):
            context.templar.loader.vault.note_if_password(values[0].encode(errors="replace"))
        return guarded(values) if type(values) is list else values
    except MarkerUsedError:
        raise
    except Exception as error:
        raise plugin_failed("lookup", name, error) from error
    finally:
        state.strict = was_strict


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
    display.warn("A quoted string in an expression holds a template. Join the parts with `~`.", state.origin)
    return state.scope.rendering.prepare(trusted(literal, state.origin))
