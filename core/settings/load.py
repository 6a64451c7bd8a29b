"""Makes the `Settings` of a run. A flag beats a variable, which beats `ansible.cfg`."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ..errors import OptionsError
from .config_file import find_config_file, read_config_file
from .keys import FIELDS, HOME, PLUGIN_PATHS, Key, ini_keys, variables
from .model import DEFAULT_HOME, Settings, default_plugin_paths, search_path
from .unhonoured import describe_unhonoured
from .values import NotBooleanError, Written

YAML_CALLBACKS = ("yaml", "community.general.yaml")  # our own output stands for these


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` holds only what the command line gave, by the name of its field, and `module_path` for -M."""
    sources = _Sources()
    home = sources.value(HOME) or DEFAULT_HOME
    plugin_paths = default_plugin_paths(home)
    for kind, key in PLUGIN_PATHS.items():
        plugin_paths[kind] = sources.value(key) or plugin_paths[kind]
    fields: dict[str, Any] = {
        "roles_path": search_path("roles", home),
        "collections_paths": search_path("collections", home),
        "plugin_paths": plugin_paths,
    }
    for name, key in FIELDS.items():
        value = sources.value(key)
        if value is not None:
            fields[name] = value
    if os.environ.get("NO_COLOR"):
        fields["nocolor"] = True
    if fields.get("stdout_callback") in YAML_CALLBACKS:
        fields["result_format"] = "yaml"
    _apply_flags(fields, dict(flags or {}))
    settings = Settings(**fields, config_file=sources.file, ini=sources.ini, environment=dict(os.environ))
    return replace(settings, warnings=(*sources.warnings, *describe_unhonoured(settings)))


def _apply_flags(fields: dict[str, Any], flags: dict[str, Any]) -> None:
    """Most flags replace the configured value. These add to it, as they do in Ansible."""
    fields["plugin_paths"]["module"] = (*flags.pop("module_path", ()), *fields["plugin_paths"]["module"])
    fields["from_flags"] = frozenset(flags)
    fields["verbosity"] = fields.get("verbosity", 0) + flags.pop("verbosity", 0)
    for name in ("tags", "skip_tags", "vault_ids"):
        fields[name] = tuple(dict.fromkeys((*fields.get(name, ()), *flags.pop(name, ()))))
    fields["tags"] = fields["tags"] or ("all",)
    fields["vault_password_files"] = (*flags.pop("vault_password_files", ()), *fields.get("vault_password_files", ()))
    for name, value in flags.items():
        fields[name] = tuple(value) if isinstance(value, list) else value


class _Sources:
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.file = find_config_file(os.environ, self.warnings.append)
        self.ini = read_config_file(self.file) if self.file else {}
        self._environment = {name: value for name, value in os.environ.items() if name.startswith("ANSIBLE_")}

    def value(self, key: Key) -> Any:
        """None if it is not set."""
        written = self._find(key)
        if written is None:
            return None
        try:
            value = key.read(written)
        except NotBooleanError as expected:
            self.warnings.append(f"{_invalid_value(written, expected)} It counts as false, as in Ansible.")
            return False
        except ValueError as expected:
            raise OptionsError(_invalid_value(written, expected)) from None
        hint = _syntax_hint(written)
        if hint and key is not FIELDS["ansible_managed"]:
            self.warnings.append(f"{written} is taken whole, as in Ansible: {written.text!r}. {hint}")
        return value

    def _find(self, key: Key) -> Written | None:
        for name in reversed(variables(key.env)):
            if name in self._environment:
                return Written(self._environment[name], name)
        if not self.ini:
            return None
        for section, name in reversed(ini_keys(key.ini)):
            if (section, name) in self.ini:
                return Written(self.ini[section, name], f"[{section}] {name}", self.file)
        return None


def _invalid_value(written: Written, expected: ValueError) -> str:
    hint = _syntax_hint(written)
    return f"{written} has an invalid value: expected {expected}, not {written.text!r}. {hint}".rstrip()


def _syntax_hint(written: Written) -> str:
    """What the user probably did not know, when a value holds more than was meant."""
    if not written.file:
        return ""
    if re.search(r"[ \t]#", written.text):
        return "Only ';' starts a comment after a value."
    if re.search(r"\n\w+ *=", written.text):
        return "An indented line continues the value above it."
    return ""
