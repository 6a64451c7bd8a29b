"""Host patterns: `web:&prod:!web3`, `db*`, `~regex`, `web[0:2]`."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import Struct

from ..errors import CallboardError
from ..runtime import display
from .addresses import parse_address

_TERM = re.compile(r"(?:[^\s:\[\]]|\[[^\]]*\])+")
_SUBSCRIPT = re.compile(r"(.+)\[(?:(-?[0-9]{1,18})|([0-9]{1,18})([:-])([0-9]{0,18}))\]")
_WILDCARD = re.compile(r"^~|[?*\[]")


def split_pattern(pattern: object) -> list[str]:
    """Commas separate terms. Without one, so do colons and spaces, unless the whole is an address."""
    if isinstance(pattern, list | tuple):
        return [term for part in pattern for term in split_pattern(part)]
    text = str(pattern)
    if "," in text:
        return [term for part in text.split(",") if (term := part.strip())]
    return [text] if parse_address(text, ranges=True) else _TERM.findall(text)


class Matcher(Struct, frozen=True):
    hosts: Collection[str]
    groups: Collection[str]
    members: Callable[[str], Sequence[str]]
    resolve: Callable[[str], str | None]  # a host's name, which may be the implicit localhost's
    on_mismatch: str = "ignore"

    def select(self, terms: Sequence[str]) -> list[str]:
        """Whatever the order of the terms, unions come first, then intersections, then exclusions."""
        selected: dict[str, None] = {}
        for term in [term for term in terms if term[0] not in "&!"] or ["all"]:
            selected.update(dict.fromkeys([term] if term in self.hosts else self._expand(term)))
        required = [set(self._expand(term[1:])) for term in terms if term[0] == "&"]
        excluded = {name for term in terms if term[0] == "!" for name in self._expand(term[1:])}
        if not required and not excluded:
            return list(selected)
        return [name for name in selected if name not in excluded and all(name in names for names in required)]

    def _expand(self, term: str) -> list[str]:
        if not term:
            raise CallboardError("Invalid host pattern: '!' and '&' must be followed by a name, with no space.")
        subscript = None if term[0] == "~" else _SUBSCRIPT.fullmatch(term)
        if not subscript:
            return self._named(term)
        name, index, start, separator, end = subscript.groups()
        if separator == "-":
            display.warn("Use [x:y] inclusive subscripts instead of [x-y] which has been removed")
        if not (hosts := self._named(name)):
            return []
        if start and (not end or int(end)):  # Ansible reads [2:0] as [2]
            return hosts[int(start) : int(end) + 1 if end else None]
        try:
            return [hosts[int(index or start)]]
        except IndexError:
            raise CallboardError(f"No hosts matched the subscripted pattern '{term}'") from None

    def _named(self, name: str) -> list[str]:
        groups = _matching(name, self.groups)
        hosts = [host for group in groups for host in self.members(group)]
        if not groups or "." in name or _WILDCARD.search(name):
            hosts += _matching(name, self.hosts)
        if not hosts and (localhost := self.resolve(name)) and (not groups or name not in self.hosts):
            return [localhost]
        if not hosts and not groups:
            message = f"Could not match supplied host pattern, ignoring: {name}"
            if self.on_mismatch == "error":
                raise CallboardError(message)
            if self.on_mismatch == "warning":
                display.warn(message)
        return hosts


def _matching(name: str, known: Collection[str]) -> Iterable[str]:
    if not _WILDCARD.search(name):
        return [name] if name in known else []
    try:
        expression = re.compile(name[1:] if name[0] == "~" else fnmatch.translate(name))
    except (re.error, OverflowError, RecursionError) as error:
        raise CallboardError(f"Invalid host list pattern: {name} ({error})") from None
    return list(filter(expression.match, known))
