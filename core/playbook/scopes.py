"""How a play, role, block or task narrows the scope around it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ..errors import CallboardError, ParseError
from ..plugin_loader import action_loader, module_loader
from ..plugin_loader.action_groups import action_groups
from ..plugin_loader.routing import names_action_plugin
from ..runtime import display
from ..source import origin_of
from ..templating import is_template
from ..values.layers import Layer
from . import keywords
from .model import Scope


def narrow(outer: Scope, data: Mapping[str, Any], label: str = "") -> Scope:
    """Add what `data` sets. Its `vars` are taken only if there is a `label` for them."""
    changes: dict[str, Any] = {}
    own = {str(key): (data[key], *outer.keywords.get(key, ())) for key in data if key in keywords.INHERITED}
    if own:
        changes["keywords"] = {**outer.keywords, **own}
    if "when" in data:
        # An entry may be empty, as when its condition is commented out. Only `when` allows that.
        changes["when"] = outer.when + tuple(entry for entry in keywords.as_tuple(data["when"]) if entry is not None)
    if "tags" in data:
        changes["tags"] = outer.tags + keywords.read_tags(data["tags"], data)
    if "environment" in data:
        changes["environment"] = outer.environment + keywords.as_tuple(data["environment"])
    if data.get("collections"):
        changes["collections"] = read_collections(data["collections"])
    if data.get("module_defaults"):
        collections = changes.get("collections", outer.collections)
        changes["module_defaults"] = {**outer.module_defaults, **_read_defaults(data["module_defaults"], collections)}
    if label and (variables := keywords.read_variables(data.get("vars"), data)):
        changes["variables"] = (*outer.variables, Layer(label, variables))
    return replace(outer, **changes) if changes else outer


def moved(scope: Scope, old: Scope, new: Scope) -> Scope:
    """`scope` was narrowed from `old`. This is what it would be, had it been narrowed from `new`."""
    inherited = dict(new.keywords)
    for name, values in scope.keywords.items():
        if added := len(values) - len(old.keywords.get(name, ())):
            inherited[name] = values[:added] + new.keywords.get(name, ())
    defaults = {name: args for name, args in scope.module_defaults.items() if args is not old.module_defaults.get(name)}
    return replace(
        scope,
        keywords=inherited,
        when=new.when + scope.when[len(old.when) :],
        tags=new.tags + scope.tags[len(old.tags) :],
        environment=new.environment + scope.environment[len(old.environment) :],
        module_defaults={**new.module_defaults, **defaults},
        variables=new.variables + scope.variables[len(old.variables) :],
        parameters=new.parameters,
        parent_roles=new.parent_roles,
    )


def read_collections(value: Any) -> tuple[str, ...]:
    names = keywords.as_tuple(value)
    for name in names:
        if not isinstance(name, str):
            raise ParseError("'collections' must be a list of names.", origin_of(value))
        if is_template(name):
            display.warn(f"'collections' is not templatable, so '{name}' is used as it is.", origin_of(name))
    return tuple(map(str, names))


def full_name(name: str, collections: tuple[str, ...] = ()) -> str | None:
    """What a task's action is called once redirects are followed. An action that serves many modules yields to them."""
    action, module = action_loader.find(name, collections), module_loader.find(name, collections)
    if action and not (module and names_action_plugin(module.name)):
        return action.name
    return module.name if module else None


def _read_defaults(value: Any, collections: tuple[str, ...]) -> dict[str, Any]:
    defaults: dict[str, Any] = {}
    for entry in keywords.as_tuple(value):
        if not isinstance(entry, dict):
            message = "'module_defaults' must be a dictionary or a list of them, with static names as keys."
            raise ParseError(message, origin_of(entry, value))
        for name, arguments in entry.items():
            for key in _default_keys(name, collections):
                defaults[key] = arguments
    return defaults


def _default_keys(name: Any, collections: tuple[str, ...]) -> set[str]:
    try:
        if str(name).startswith("group/"):
            action_groups(name.removeprefix("group/"), collections)
            return {str(name)}
        resolved = full_name(str(name))
    except CallboardError as error:
        raise ParseError(error.message, origin_of(name), error.hint) from None
    if resolved is None:
        hint = module_loader.missing(str(name)).hint
        raise ParseError(f"Could not resolve action '{name}' in module_defaults.", origin_of(name), hint)
    return {resolved, resolved.replace("ansible.legacy.", "ansible.builtin.")}
