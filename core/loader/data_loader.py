"""Reads the user's files: YAML and JSON with each value's place, and vaulted files of any kind."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from ..errors import CallboardError, MissingFileError, ParseError
from ..runtime import vault_reads
from ..runtime.current import current
from ..settings import Settings
from ..source import Origin, origin_of
from ..values.decoding import decode_text
from ..vault import Vault, is_encrypted
from ..vault.envelope import HEADER, MISPLACED_HEADER
from . import search
from .json_reader import read_json
from .marking import hide_leaves, variable_names
from .yaml_reader import YamlReader


class DataLoader:
    """Thread-safe without a lock: at worst, two threads parse the same file."""

    def __init__(self, settings: Settings, vault: Vault) -> None:
        self.settings = settings
        self.vault = vault
        self.basedir = os.getcwd()
        self._cache: dict[tuple[str, bool], Any] = {}
        self._latest: dict[str, tuple[str, Any]] = {}

    def load(self, path: str, *, trusted: bool = True, cache: bool = True) -> Any:
        """The data of a YAML or JSON file, which may be vaulted. It is shared, so never change it."""
        full_path = self.absolute(path)
        key = full_path, trusted
        if cache and key in self._cache:
            data = self._cache[key]
        else:
            with vault_reads.apart():
                text, secret = self.read_document(path)
                data = self._parse(text, full_path, trusted=trusted, secret=secret)
        # The run's own variables and tasks are known by name and by path. What a job does with the data is not.
        if current.host and full_path in vault_reads.names:
            vault_reads.note()
        return self._cache.setdefault(key, data) if cache else data

    def load_current(self, path: str) -> tuple[Any, bool]:
        """The data as the file is now, and whether it is vaulted. Only a changed file is parsed again."""
        full_path = self.absolute(path)
        text, secret = self.read_document(path)
        latest = self._latest.get(full_path)
        if latest is None or latest[0] != text:
            latest = self._latest[full_path] = text, self._parse(text, full_path, trusted=True, secret=secret)
        return latest[1], secret

    def parse(self, text: str, source: str = "<string>", *, trusted: bool = True) -> Any:
        return self._parse(text, source, trusted=trusted, secret=False)

    def read_bytes(self, path: str, *, decrypt: bool = True) -> bytes:
        full_path = self.absolute(path)
        try:
            with open(full_path, "rb") as file:
                data = file.read()
        except (FileNotFoundError, NotADirectoryError):
            message = f"Could not find or access '{full_path}' on the controller."
            raise MissingFileError(message, origin_of(path)) from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise CallboardError(f"Could not read the file '{full_path}': {reason}.", origin_of(path)) from None
        if decrypt and is_encrypted(data):
            return self.vault.decrypt(data, Origin(full_path))
        self.vault.note_if_password(data)
        return data

    def read_text(self, path: str) -> str:
        return self.read_document(path)[0]

    def read_document(self, path: str, *, errors: str = "strict") -> tuple[str, bool]:
        """The text, and whether it was encrypted."""
        full_path = self.absolute(path)
        text = decode_text(self.read_bytes(path, decrypt=False), full_path, errors=errors)
        if not _is_envelope(text):
            return text, False
        plain = self.vault.decrypt(text.encode(errors="replace"), Origin(full_path))
        return decode_text(plain, full_path, errors=errors), True

    def find(self, search_path: Sequence[str], kind: str, name: str, *, lookup_in_role: bool = False) -> str:
        """The first place that has `name`, in or beside a directory called `kind` (`files`, `templates` or `vars`)."""
        if name.startswith(("/", "~")):
            places = [self.absolute(os.path.expandvars(name))]
        else:
            directories = search.search_directories(search_path, self.basedir, kind, lookup_in_role=lookup_in_role)
            places = [os.path.join(directory, name) for directory in directories]
        for place in places:
            if os.path.exists(place):
                return place
        searched = "".join(f"\n\t{place}" for place in places)
        message = f"Could not find or access '{name}' on the controller.\nSearched in:{searched}"
        hint = "For a file that is already on the host, set remote_src." if kind == "files" else ""
        raise MissingFileError(message, origin_of(name), hint)

    def vars_files(self, directory: str, name: str) -> list[str]:
        """`name`, or `name` with a YAML extension, or every file under `name/`."""
        try:
            return search.vars_files(os.path.join(directory, name), self.settings.yaml_extensions)
        except OSError as error:
            raise CallboardError(f"Could not read the directory '{error.filename}': {error.strerror}.") from None

    def absolute(self, path: str) -> str:
        """A relative path starts at the playbook's directory."""
        return os.path.abspath(os.path.join(self.basedir, os.path.expanduser(path)))

    def loaded_paths(self) -> list[str]:
        return [path for path, _ in tuple(self._cache)]

    def forget(self) -> None:
        self._cache = {}

    def _parse(self, text: str, source: str, *, trusted: bool, secret: bool) -> Any:
        try:
            data = read_json(text, source, trust=trusted)
        except ValueError:
            policy = self.settings.duplicate_dict_key
            data = YamlReader(text, source, trusted=trusted, secret=secret, duplicate_keys=policy).read()
        if isinstance(data, str) and _is_envelope(data) and os.path.isfile(source):
            raise ParseError(MISPLACED_HEADER, Origin(source))
        if secret:
            hide_leaves(data)
            vault_reads.add_names([source, *variable_names(data)])
        return data


def _is_envelope(text: str) -> bool:
    return text.startswith(HEADER.decode())
