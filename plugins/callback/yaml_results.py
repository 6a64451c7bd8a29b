"""`callback_result_format = yaml`."""

from __future__ import annotations

import textwrap
from typing import Any

import yaml

_NO_WRAPPING = 2**30
_DROP_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)])


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class _PrettyDumper(_Dumper):
    pass


def _as_text(dumper: yaml.SafeDumper, value: object) -> yaml.Node:
    return dumper.represent_str(str(value))


def _as_block(dumper: yaml.SafeDumper, value: object) -> yaml.Node:
    """A block can hold neither control characters nor spaces at the ends of lines, so they are dropped."""
    text = str(value)
    if "\n" not in text:
        return dumper.represent_str(text)
    lines = [line.expandtabs().translate(_DROP_CONTROLS).rstrip(" ") for line in text.rstrip().split("\n")]
    return dumper.represent_scalar("tag:yaml.org,2002:str", "\n".join(lines), style="|")


for _dumper, _text in ((_Dumper, _as_text), (_PrettyDumper, _as_block)):
    _dumper.add_representer(str, _text)
    _dumper.add_multi_representer(object, _text)


def to_yaml(result: dict[str, Any], *, pretty: bool, shorten: bool = False) -> str:
    if shorten:
        repeated = (f"{stream}_lines" for stream in ("stdout", "stderr") if stream in result)
        result = result | {key: "<omitted>" for key in repeated if key in result}
    dumper = _PrettyDumper if pretty else _Dumper
    text = yaml.dump(result, Dumper=dumper, allow_unicode=True, indent=4, width=None if pretty else _NO_WRAPPING)
    return "\n" + textwrap.indent(text, "    ").rstrip("\n")
