"""Host patterns: `web:&prod:!web3`, `db*`, `~regex`, `web[0:2]`."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from ..errors import CallboardError, suggest
from ..runtime import display
from .addresses import is_address

_INDEX = r"-?[0-9]{1,18}"
_SPAN = r"(?P<first>[0-9]{1,18})[:-](?P<last>[0-9]{0,18})"


def split_pattern(pattern: object) -> list[str]:
    """Commas separate terms. Without one, so do colons and spaces, unless the whole is an address."""
    if isinstance(pattern, list | tuple):
        return [term for part in pattern for term in split_pattern(part)]
    text = str(pattern)
    terms = text.split(",")
    if len(terms) == 1 and not is_address(text):
        # What is in brackets is covered up first, since a colon there belongs to a subscript.
        outline = re.sub(r"(?s)\[.*?\]", lambda brackets: "_" * len(brackets[0]), text)
        terms = [text[word.start() : word.end()] for word in re.finditer(r"[^][:\s]+", outline)]
    return [term.strip() for term in terms if term.strip()]


class Matcher(Struct, frozen=True):
    hosts: Collection[str]
    groups: Collection[str]
    members: Callable[[str], Sequence[str]]
    resolve: Callable[[str], str | None]  # a host's name, which may be the implicit localhost's
    on_mismatch: str = "ignore"
    suggests: bool = False  # for what was typed; a playbook's empty groups are mostly meant

    def select(self, terms: Sequence[str]) -> list[str]:
        """Whatever the order of the terms, unions come first, then intersections, then exclusions."""
        unions = [term for term in terms if term[0] not in "&!"]
        selected: dict[str, None] = {}
        for term in unions or ["all"]:
            selected.update(dict.fromkeys([term] if term in self.hosts else self._hosts_of(term)))
        required = [set(self._hosts_of(term[1:])) for term in terms if term[0] == "&"]
        excluded = {name for term in terms if term[0] == "!" for name in self._hosts_of(term[1:])}
        if not required and not excluded:
            return list(selected)
        return [name for name in selected if name not in excluded and all(name in names for names in required)]

    def _hosts_of(self, term: str) -> list[str]:
        if not term:
            raise CallboardError("Invalid host pattern: '!' and '&' must be followed by a name, with no space.")
        name, subscript = _cut_subscript(term)
        if name.startswith("~"):
            hosts = self._search(name, name[1:])
        elif any(wildcard in name for wildcard in "*?["):
            hosts = self._search(name, fnmatch.translate(name))
        else:
            hosts = self._look_up(name)
        if not hosts:
            return []
        if isinstance(subscript, slice):
            return hosts[subscript]
        if not -len(hosts) <= subscript < len(hosts):
            raise CallboardError(f"The subscript of the host pattern '{term}' is beyond its {len(hosts)} hosts.")
        return [hosts[subscript]]

    def _look_up(self, name: str) -> list[str]:
        """A group hides a host of the same name, unless the name has a dot."""
        is_group = name in self.groups
        hosts = list(self.members(name)) if is_group else []
        if name in self.hosts:
            if "." in name or not is_group:
                hosts.append(name)
        elif not hosts and (localhost := self.resolve(name)):
            hosts.append(localhost)
        elif not is_group:
            self._report_mismatch(name)
        return hosts

    def _search(self, name: str, expression: str) -> list[str]:
        """The members of the groups that match, then the hosts that do."""
        try:
            matches = re.compile(expression).match
        except (re.error, OverflowError, RecursionError) as error:
            raise CallboardError(f"The host pattern '{name}' is not a valid regular expression: {error}.") from None
        found = [self.members(group) for group in self.groups if matches(group)]
        found += [[host] for host in self.hosts if matches(host)]
        if not found:
            self._report_mismatch(name)
        return [host for hosts in found for host in hosts]

    def _report_mismatch(self, name: str) -> None:
        hint = suggest(name, [*self.hosts, *self.groups]) if self.suggests else ""
        message = f"No host or group matches the pattern '{name}'. {hint}".rstrip()
        if self.on_mismatch == "error":
            raise CallboardError(message)
        if self.on_mismatch == "warning":
            display.warn(message)


def _cut_subscript(term: str) -> tuple[str, int | slice]:
    """Brackets that hold no subscript are part of the name, as are all brackets in a regular expression."""
    name, _, inside = term.removesuffix("]").rpartition("[")
    if name and term.endswith("]") and not term.startswith("~"):
        if re.fullmatch(_INDEX, inside):
            return name, int(inside)
        if span := re.fullmatch(_SPAN, inside):
            if "-" in inside:
                display.warn(f"The host pattern '{term}' has an outdated subscript. Write ':' in place of '-'.")
            return name, _inclusive(int(span["first"]), span["last"])
    return term, slice(None)


def _inclusive(first: int, last: str) -> int | slice:
    if not last:
        return slice(first, None)
    if int(last) == 0:  # Ansible reads [2:0] as [2]
        return first
    return slice(first, int(last) + 1)
