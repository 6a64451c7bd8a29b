"""To and from JSON and YAML."""

from __future__ import annotations

import datetime
import json
from typing import Any

import yaml

from ...core import display
from ...core.errors import TemplateError
from ...core.templating.final import plain
from ...core.templating.values import state, type_name

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def _json_form(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, set | frozenset):
        return list(value)
    raise TemplateError(f"Object of type {type_name(value)!r} is not JSON serializable.")


def to_json(
    a: Any, profile: Any = None, vault_to_text: Any = None, preprocess_unsafe: Any = None, **options: Any
) -> str:
    return json.dumps(plain(a), default=_json_form, **options)


def to_nice_json(a: Any, indent: int = 4, sort_keys: bool = True, **options: Any) -> str:
    options.pop("separators", None)
    return to_json(a, indent=indent, sort_keys=sort_keys, separators=(",", ": "), **options)


def from_json(a: Any, profile: Any = None, **options: Any) -> Any:
    return json.loads(a, **options)


def to_yaml(a: Any, *_: Any, default_flow_style: bool | None = None, **options: Any) -> str:
    options.pop("dump_vault_tags", None)
    text: str = yaml.dump(
        plain(a), Dumper=_Dumper, allow_unicode=True, default_flow_style=default_flow_style, **options
    )
    return text


def to_nice_yaml(a: Any, indent: int = 4, *_: Any, default_flow_style: bool | None = False, **options: Any) -> str:
    return to_yaml(a, indent=indent, default_flow_style=default_flow_style, **options)


def from_yaml(data: Any) -> Any:
    return yaml.load(str(data), _Loader) if isinstance(data, str) else _not_text("from_yaml", data)


def from_yaml_all(data: Any) -> Any:
    if data is None:
        return []
    return list(yaml.load_all(str(data), _Loader)) if isinstance(data, str) else _not_text("from_yaml_all", data)


def _not_text(name: str, data: Any) -> Any:
    if data is not None:
        display.deprecated(f"The {name} filter ignored non-string input of type {type_name(data)!r}.", state.origin)
    return data
