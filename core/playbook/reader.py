"""A playbook file, with the playbooks that it imports, read into plays."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import CallboardError, LimitError, MissingFileError, ParseError
from ..loader import DataLoader
from ..plugin_loader import registry, short_name, strategy_loader
from ..plugin_loader.search import find_collection
from ..runtime import display
from ..settings import Settings
from ..source import Origin, origin_of
from ..templating import Templar, is_template
from ..values.layers import Layer
from . import keywords
from .ad_hoc import PLAYBOOK_NAME, ad_hoc_play
from .compiler import IMPORT_DEPTH_LIMIT, Compiler, all_missing
from .missing_plugins import warn_of_missing_plugins
from .model import Block, Scope
from .play import Play
from .scopes import narrow
from .strategies import own_strategy

PLAY_LIMIT = 10_000
_PROMPT_KEYS = ("name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe")


class Playbook(Struct):
    path: str
    plays: list[Compiler]


class _Import(Struct, frozen=True):
    """What `import_playbook` entries pass down."""

    variables: tuple[Layer, ...] = ()
    tags: tuple[Any, ...] = ()
    when: tuple[Any, ...] = ()
    depth: int = 0


def locate_playbook(name: str, basedir: str = "", origin: Origin | None = None) -> tuple[str, tuple[str, ...]]:
    """Its path, and the collection that holds it, if one does."""
    if found := _in_collection(name):
        return found
    path = os.path.abspath(os.path.join(basedir, os.path.expanduser(name)))
    if not os.path.exists(path):
        raise MissingFileError(f"The playbook {path if basedir else name} could not be found.", origin)
    if os.path.isdir(path):
        raise MissingFileError(f"The playbook {name} is a directory, not a file.", origin)
    inside = re.search(r".*/ansible_collections/([^/]+)/([^/]+)/", path)
    return path, (f"{inside[1]}.{inside[2]}",) if inside else ()


def _in_collection(name: str) -> tuple[str, tuple[str, ...]] | None:
    """For a name such as `namespace.collection.playbook`."""
    parts = name.split(".")
    if len(parts) < 3 or "/" in name:
        return None
    collection = ".".join(parts[:2])
    directory = find_collection(collection)
    if directory is None:
        return None
    stem = parts[2:-1] if parts[-1] in ("yml", "yaml") else parts[2:]
    for ending in (".yml", ".yaml"):
        path = os.path.join(directory, "playbooks", *stem) + ending
        if os.path.isfile(path):
            return path, (collection,)
    return None


class PlaybookReader:
    def __init__(
        self,
        settings: Settings,
        loader: DataLoader,
        templar_for: Callable[[Play | None, Scope], Templar],
        enter: Callable[[str], None],
    ) -> None:
        """`enter` is told each playbook's directory before its entries are read."""
        self._settings = settings
        self._loader = loader
        self._templar_for = templar_for
        self._enter = enter
        self._missing: list[CallboardError] = []
        self._play_count = 0

    def read_all(self) -> list[Playbook]:
        """Every playbook of the run, so that all that is missing is known before any host is touched."""
        playbooks = [Playbook(name, self._read(*locate_playbook(name), _Import())) for name in self._settings.playbooks]
        if ad_hoc := self._settings.ad_hoc:
            basedir = self._settings.playbook_dir or os.getcwd()
            self._enter(basedir)
            play = self._play(ad_hoc_play(ad_hoc, self._loader), basedir, (), _Import())
            playbooks.append(Playbook(PLAYBOOK_NAME, [play]))
        if self._missing:
            raise all_missing(self._missing)
        return playbooks

    def _read(self, path: str, collections: tuple[str, ...], imported: _Import) -> list[Compiler]:
        basedir = os.path.dirname(path)
        registry.add_folder(basedir, of_playbook=True)
        entries = self._loader.load(path)
        if not entries:
            raise ParseError(f"The playbook is empty, so there is nothing to do: {path}")
        if not isinstance(entries, list):
            raise ParseError(
                f"A playbook must be a list of plays: {path}", origin_of(entries), "Start each play with '- '."
            )
        plays = []
        for entry in entries:
            if not isinstance(entry, dict):
                raise ParseError("A playbook's entries must be plays or 'import_playbook'.", origin_of(entry, entries))
            self._enter(basedir)
            import_keys = [key for key in entry if short_name(str(key)) == "import_playbook"]
            if import_keys:
                plays += self._import(entry, import_keys[0], basedir, imported)
            else:
                plays.append(self._play(entry, basedir, collections, imported))
        return plays

    def _import(self, entry: Mapping[str, Any], key: str, basedir: str, outer: _Import) -> list[Compiler]:
        keywords.check_known(entry, keywords.PLAYBOOK_IMPORT | {key}, "playbook import")
        if outer.depth >= IMPORT_DEPTH_LIMIT:
            message = f"Playbook imports are nested more deeply than the limit of {IMPORT_DEPTH_LIMIT}."
            raise LimitError(message, origin_of(key), "Does a playbook import itself?")
        if not isinstance(entry[key], str) or not entry[key].strip():
            raise ParseError("'import_playbook' needs the name of a playbook.", origin_of(key))
        for keyword in entry:
            if keyword not in (key, "name", "vars", "tags", "when"):
                display.warn(f"'{keyword}' has no effect on import_playbook, as in Ansible.", origin_of(keyword))
        given = Layer("vars of import_playbook", keywords.read_variables(entry.get("vars"), entry))
        imported = _Import(
            (given, *outer.variables),
            outer.tags + keywords.read_tags(entry.get("tags"), entry),
            outer.when + keywords.as_tuple(entry.get("when")),
            outer.depth + 1,
        )
        name = self._templar_for(None, Scope(variables=(*outer.variables, given))).render(entry[key])
        return self._read(*locate_playbook(str(name).strip(), basedir, origin_of(key)), imported)

    def _play(self, data: dict[str, Any], basedir: str, collections: tuple[str, ...], imported: _Import) -> Compiler:
        self._play_count += 1
        if self._play_count > PLAY_LIMIT:
            raise LimitError(f"There are more plays than the limit of {PLAY_LIMIT:,}.", origin_of(data))
        _check_play(data)
        scope = narrow(Scope(tags=imported.tags), data)
        if "user" in data:
            scope = narrow(scope, {"remote_user": data["user"]})
        scope = replace(scope, collections=tuple(dict.fromkeys(collections + scope.collections)))
        play = Play(data, scope, basedir)
        play.imported_when = imported.when
        play.own_variables = [Layer("play vars", keywords.read_variables(data.get("vars"), data)), *imported.variables]
        play.vars_files = _vars_files(data)
        if play.vars_files:
            self._templar_for(play, scope)  # It reads them, so that a mistake in one is found before the run.
        self._check_strategy(data, scope)

        compiler = Compiler(play, self._settings, self._loader, self._templar_for)
        play.handlers = compiler.handler_groups(data.get("handlers"), scope)
        scope = replace(scope, when=imported.when)
        roles = compiler.listed_roles(data.get("roles"), scope)
        # In this order, since it decides which of the imported roles' variables and handlers win.
        before = compiler.tasks(data.get("pre_tasks"), scope)
        after = compiler.tasks(data.get("post_tasks"), scope)
        tasks = compiler.tasks(data.get("tasks"), scope)
        play.sections = [Block(before), Block([*roles, *tasks]), Block(after)]
        self._missing += compiler.missing
        warn_of_missing_plugins(play)
        return compiler

    def _check_strategy(self, data: Mapping[str, Any], scope: Scope) -> None:
        name = data.get("strategy") or self._settings.strategy
        if not isinstance(name, str) or is_template(name):
            return
        if not strategy_loader.find(own_strategy(name), scope.collections):
            self._missing.append(strategy_loader.missing(name))


def _vars_files(data: Mapping[str, Any]) -> tuple[tuple[str, ...], ...]:
    entries = []
    for entry in keywords.as_tuple(data.get("vars_files")):
        names = keywords.as_tuple(entry)
        if not names or not all(isinstance(name, str) for name in names):
            raise ParseError("Each of 'vars_files' must be a name or a list of names.", origin_of(entry, data))
        entries.append(names)
    return tuple(entries)


def _check_play(data: Mapping[str, Any]) -> None:
    keywords.check_known(data, keywords.PLAY, "Play")
    if "hosts" not in data:
        raise ParseError("This play has no 'hosts', which is required.", origin_of(data))
    patterns = keywords.as_tuple(data["hosts"])
    if not data["hosts"] or not all(isinstance(pattern, str) for pattern in patterns):
        message = f"'hosts' must be a host pattern or a list of them, not {data['hosts']!r}."
        raise ParseError(message, origin_of(data["hosts"], data), "Put a name that is a number in quotes.")
    if "user" in data and "remote_user" in data:
        raise ParseError("'user' is an old name for 'remote_user', and this play has both.", origin_of(data))
    for prompt in keywords.as_tuple(data.get("vars_prompt")):
        if not isinstance(prompt, dict) or "name" not in prompt:
            raise ParseError("Each of 'vars_prompt' must be a dictionary with the key 'name'.", origin_of(prompt, data))
        keywords.check_known(prompt, _PROMPT_KEYS, "vars_prompt entry")
