"""To and from JSON and YAML."""

from __future__ import annotations

import datetime
import json
from collections.abc import Callable
from typing import Any

import yaml
from jinja2 import filters

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.markers import Undecryptable
from ...core.templating.materialise import Exporter, plain
from ...core.templating.values import (
    PLAIN_SCALARS,
    Marker,
    MarkerUsedError,
    VaultedText,
    state,
    takes_nested_markers,
    vaulted_text,
)
from ...core.values.convert import type_name
from ...core.vault import VaultValue

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return not isinstance(data, dict | list)

    def represent_vaulted(self, value: VaultedText) -> Any:
        return self.represent_scalar("!vault", value._envelope.decode(), style="|")


_Dumper.add_representer(set, _Dumper.represent_list)
_Dumper.add_representer(VaultedText, _Dumper.represent_vaulted)


class _KeepingVaults(Exporter):
    ready = Exporter.ready | {VaultedText}
    worth_remembering = -1  # a container that is met twice stays one object, and so gets an anchor


def _still_encrypted(marker: Marker) -> VaultedText:
    if not isinstance(marker, Undecryptable):
        raise MarkerUsedError(marker)
    return vaulted_text("", marker._envelope)


class _WithTextKeys(Exporter):
    """Keys become text before they are sorted."""

    ready = frozenset({str})

    def materialise(self, value: Any, depth: int = 0) -> Any:
        return value if type(value) in PLAIN_SCALARS else super().materialise(value, depth)

    def _key(self, key: Any) -> Any:
        return json.dumps(key) if key is None or isinstance(key, int | float) else super()._key(key)


def _json_form(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, set | frozenset | range):
        return list(value)
    raise TemplateError(f"Object of type {type_name(value)!r} is not JSON serializable.")


def _check_profile(profile: Any) -> None:
    if not isinstance(profile, str | None):
        raise TemplateError(f"A JSON profile is named by a string, not by a value of type '{type_name(profile)}'.")
    if profile not in (None, "tagless"):
        raise TemplateError(f"The JSON profile {profile!r} is not supported.")


def pprint(value: Any) -> str:
    return filters.do_pprint(plain(value))


def to_json(
    a: Any, profile: Any = None, vault_to_text: Any = None, preprocess_unsafe: Any = None, **options: Any
) -> str:
    _check_profile(profile)
    return json.dumps(_WithTextKeys().materialise(a), default=_json_form, **options)


def to_nice_json(a: Any, indent: int = 4, sort_keys: bool = True, **options: Any) -> str:
    # With a null indent, Ansible's output still has no space after a comma, whatever `separators` says.
    layout = {"indent": indent, "sort_keys": sort_keys, "separators": (",", ": ")}
    return to_json(a, **(options | layout))


def from_json(a: Any, profile: Any = None, **options: Any) -> Any:
    if profile in ("legacy", "inventory_legacy"):
        return json.loads(a, object_hook=_untag, **options)
    _check_profile(profile)
    return json.loads(a, **options)


def _untag(mapping: dict[str, Any]) -> Any:
    """Read the way in which `ansible-inventory` writes `!unsafe` and `!vault` values."""
    if "__ansible_vault" in mapping and state.scope:
        return state.scope.rendering.prepare(VaultValue(mapping["__ansible_vault"].encode()))
    return mapping.get("__ansible_unsafe", mapping)


@takes_nested_markers
def to_yaml(a: Any, *_ignored: Any, **options: Any) -> str:
    return _dump_yaml(a, {"default_flow_style": None} | options)


@takes_nested_markers
def to_nice_yaml(a: Any, indent: int = 4, *_ignored: Any, **options: Any) -> str:
    return _dump_yaml(a, {"default_flow_style": False, "indent": indent} | options)


def _dump_yaml(value: Any, layout: dict[str, Any]) -> str:
    data = _KeepingVaults(_still_encrypted).materialise(value)
    return str(yaml.dump(data, Dumper=_Dumper, allow_unicode=True, **layout))


def from_yaml(data: Any) -> Any:
    return _parse_yaml(data, lambda text: yaml.load(text, _Loader))


def from_yaml_all(data: Any) -> Any:
    return _parse_yaml(data, lambda text: list(yaml.load_all(text, _Loader)))


def _parse_yaml(data: Any, parse: Callable[[str], Any]) -> Any:
    """Null reads as empty text. Any other value that is not text is returned as it is."""
    if isinstance(data, str | None):
        return parse(str(data or ""))  # libyaml refuses subclasses of str
    display.deprecated(f"A value of type '{type_name(data)}' is not text, so it was not read as YAML.", state.origin)
    return data
