"""Builds values straight from the YAML parser's events.

PyYAML's own composer is recursive, in C, so deep nesting would crash the process. The events also give
each value's place, and skipping the node tree is about twice as fast.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from ..errors import ParseError
from ..runtime import display
from ..source import Origin, SourceDict, SourceList, SourceStr
from ..vault import VaultValue
from . import limits
from .yaml_errors import QUOTE_THE_TEMPLATE, UNQUOTED_TEMPLATE, explain

_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = frozenset(_STANDARD + name for name in ("str", "python/unicode", "value"))
_MAPPING_TAGS = frozenset({None, "!", "!unsafe", *(_STANDARD + name for name in ("map", "python/dict", "set"))})
_SEQUENCE_TAGS = frozenset({None, "!", "!unsafe", *(_STANDARD + name for name in ("seq", "omap", "pairs"))})
_CONVERTERS: dict[str, Callable[..., Any]] = {
    _STANDARD + name: getattr(SafeConstructor(), f"construct_yaml_{name}")
    for name in ("null", "bool", "int", "float", "binary", "timestamp")
}
_PLAIN_FORMS: dict[str, list[Any]] = Resolver.yaml_implicit_resolvers  # first character to (tag, pattern)
_MERGE = object()


class _Anchored(NamedTuple):
    value: Any
    size: int
    height: int


class YamlReader:
    """Reads one document. A `secret` one was decrypted, so no message may quote it."""

    def __init__(self, text: str, path: str, *, trusted: bool, secret: bool, duplicate_keys: str) -> None:
        self._text = text
        self._path = path
        self._trusted = trusted
        self._secret = secret
        self._duplicate_keys = duplicate_keys
        self._anchors: dict[str, _Anchored] = {}
        self._size = 0
        self._aliased_size = 0
        self._deepest = 0

    def read(self) -> Any:
        try:
            self._next = _Parser(str(self._text)).get_event
            self._next()
            if type(self._next()) is yaml.StreamEndEvent:
                return None
            value = self._value(self._next(), 0, self._trusted)
            self._next()
            event = self._next()
            if type(event) is not yaml.StreamEndEvent:
                problem = "A second document starts here, and the file may hold only a single document."
                raise self._error(problem, event, "Remove this '---' line.")
        except (yaml.YAMLError, UnicodeError) as error:
            raise explain(error, self._text, self._path) from None
        return value

    def _value(self, event: Any, depth: int, trusted: bool, *, is_key: bool = False) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        size, deepest = self._size, self._deepest
        self._deepest = depth
        self._size += 1
        if event.tag == "!unsafe":
            trusted = False
        if kind is yaml.ScalarEvent:
            value = self._scalar(event, trusted, is_key)
        elif depth >= limits.MAX_DEPTH:
            raise limits.too_deep(self._origin(event))
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(event, depth + 1, trusted)
        else:
            value = self._sequence(event, depth + 1, trusted)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, size=self._size - size, height=self._deepest - depth)
        if deepest > self._deepest:
            self._deepest = deepest
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            hint = "An alias must follow the end of its anchor's value. Put quotes around text that starts with '*'."
            raise self._error("Found undefined alias.", event, hint)
        value, size, height = self._anchors[event.anchor]
        self._size += size
        self._aliased_size += size
        self._deepest = max(self._deepest, depth + height)
        if self._aliased_size > limits.MAX_ALIASED_VALUES:
            raise limits.too_many_aliases(self._origin(event))
        if self._deepest > limits.MAX_DEPTH:
            raise limits.too_deep(self._origin(event))
        return value

    def _scalar(self, event: Any, trusted: bool, is_key: bool) -> Any:
        text, tag = event.value, event.tag
        self._size += len(text) // limits.CHARACTERS_PER_VALUE
        if event.implicit[0] or tag == "!unsafe":
            tag = None
            for candidate, pattern in _PLAIN_FORMS.get(text[:1], ()):
                if pattern.match(text):
                    tag = candidate
                    break
        if tag == _STANDARD + "merge":
            if is_key:
                return _MERGE
        elif tag and tag != "!" and tag not in _TEXT_TAGS:
            return self._tagged_scalar(event, tag)
        if not trusted:
            return text
        marked = SourceStr(text)
        marked.origin = self._origin(event)
        return marked

    def _tagged_scalar(self, event: Any, tag: str) -> Any:
        if tag in ("!vault", "!vault-encrypted"):
            return VaultValue(event.value.encode(), self._origin(event))
        if tag not in _CONVERTERS:
            raise self._unknown_tag(event)
        try:
            return _CONVERTERS[tag](yaml.ScalarNode(tag, event.value))
        except (ValueError, LookupError, AttributeError, OverflowError, yaml.YAMLError):
            problem = f"This value is not a valid {tag.removeprefix(_STANDARD)}."
            raise self._error(problem, event, "Put quotes around it if it is text.") from None

    def _sequence(self, start: Any, depth: int, trusted: bool) -> Any:
        if start.tag not in _SEQUENCE_TAGS:
            raise self._unknown_tag(start)
        items = SourceList()
        items.origin = self._origin(start)
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth, trusted))
        if start.tag in (_STANDARD + "omap", _STANDARD + "pairs"):
            if not all(isinstance(item, dict) and len(item) == 1 for item in items):
                raise self._error("Expected a list of mappings with one key each.", start)
            items[:] = [next(iter(item.items())) for item in items]
        return items

    def _mapping(self, start: Any, depth: int, trusted: bool) -> Any:
        if start.tag not in _MAPPING_TAGS:
            raise self._unknown_tag(start)
        mapping = SourceDict()
        inherited: dict[Any, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._value(event, depth, trusted, is_key=True)
            value = self._value(self._next(), depth, trusted)
            if key is _MERGE:
                self._inherit(inherited, value, event)
                continue
            if type(key) is not SourceStr and not isinstance(key, Hashable):
                raise self._error(
                    f"A key cannot be a list or a mapping. {UNQUOTED_TEMPLATE}", start, QUOTE_THE_TEMPLATE
                )
            if key in mapping:
                self._duplicate(key, event)
            mapping[key] = value
        if inherited:
            mapping = SourceDict(inherited | mapping)
        mapping.origin = self._origin(start)
        return set(mapping) if start.tag == _STANDARD + "set" else mapping

    def _inherit(self, inherited: dict[Any, Any], value: Any, event: Any) -> None:
        parents = value if isinstance(value, list) else [value]
        for parent in reversed(parents):
            if not isinstance(parent, dict):
                raise self._error("Only mappings can follow '<<', the key for merging.", event)
            inherited.update(parent)

    def _duplicate(self, key: Any, event: Any) -> None:
        problem = "Found duplicate mapping key." if self._secret else f"Found duplicate mapping key {key!r}."
        if self._duplicate_keys == "error":
            raise self._error(problem, event)
        if self._duplicate_keys == "warn":
            display.warn(f"{problem} The last value counts.", self._origin(event))

    def _unknown_tag(self, event: Any) -> ParseError:
        if event.tag in ("!vault", "!vault-encrypted"):
            return self._error("The '!vault' tag requires a string value.", event)
        # The tag is not quoted: it is often a password that starts with "!".
        hint = "Put quotes around text that starts with '!'."
        return self._error("This value has an unknown tag.", event, hint)

    def _origin(self, event: Any) -> Origin:
        mark = event.start_mark
        return Origin(self._path, mark.line + 1, mark.column + 1)

    def _error(self, problem: str, event: Any, hint: str = "") -> ParseError:
        return ParseError(f"YAML parsing failed: {problem}", self._origin(event), hint)
