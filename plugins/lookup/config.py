"""The `config` lookup. Only ansible-core knows every setting; without it, those that govern this run are answered."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.plugin_loader import registry
from ...core.runtime import display
from ...core.settings import Settings
from ...core.templating.lookup_context import LookupContext
from ...core.templating.materialise import plain
from ..options.spec import Parameter
from .common import Options, flag, lookup_spec, lower_case, text_term

# Ansible's names for the fields of Settings, where they are not the field's name, with or without DEFAULT_.
_FIELDS = {
    "DEFAULT_HOST_LIST": "inventory",
    "DEFAULT_TRANSPORT": "connection",
    "DEFAULT_VAULT_IDENTITY_LIST": "vault_ids",
    "DEFAULT_MANAGED_STR": "ansible_managed",
    "CACHE_PLUGIN": "fact_caching",
    "CACHE_PLUGIN_CONNECTION": "fact_caching_connection",
    "CACHE_PLUGIN_TIMEOUT": "fact_caching_timeout",
    "DUPLICATE_YAML_DICT_KEY": "duplicate_dict_key",
    "YAML_FILENAME_EXTENSIONS": "yaml_extensions",
    "VARIABLE_PRECEDENCE": "precedence",
}
_PREFIXED = """become become_exe become_flags become_method become_user executable force_handlers forks gathering
    hash_behaviour log_path no_log poll_interval private_key_file private_role_vars remote_port remote_user roles_path
    stdout_callback strategy timeout vault_id_match vault_identity verbosity"""
_UNPREFIXED = """allow_broken_conditionals allow_embedded_templates any_errors_fatal collections_paths
    collections_scan_sys_path config_file deprecation_warnings display_args_to_stdout display_skipped_hosts
    error_on_missing_handler facts_modules host_key_checking host_pattern_mismatch inject_facts_as_vars
    interpreter_python inventory_enabled retry_files_enabled retry_files_save_path task_timeout"""
_FIELDS |= {f"DEFAULT_{name.upper()}": name for name in _PREFIXED.split()}
_FIELDS |= {name.upper(): name for name in _UNPREFIXED.split()}

_SPEC = lookup_spec(
    on_missing=Parameter(lower_case, default="error", choices=("error", "warn", "skip")),
    plugin_type=Parameter(),
    plugin_name=Parameter(),
    show_origin=flag(False),
)


def config(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    real = registry.finder("ansible-core")
    if ref := real.find("lookup", "ansible.builtin.config"):
        return list(real.load(ref)(plain(terms), plain(options), context))
    options = _SPEC.parse(options)
    if options["plugin_type"] or options["plugin_name"] or options["show_origin"]:
        raise TemplateError(
            "A plugin's settings and show_origin need ansible-core.", hint=real.advice("lookup", "config")
        )
    values = []
    for name in map(text_term, terms):
        if name in _FIELDS:
            values.append(_value(context.templar.settings, _FIELDS[name]))
        elif options["on_missing"] == "error":
            raise TemplateError(f"The setting {name!r} is not known.", hint=real.advice("lookup", "config"))
        elif options["on_missing"] == "warn":
            display.warn(f"Skipping {name!r}, which is not a known setting.")
    return values


def _value(settings: Settings, field: str) -> Any:
    value = getattr(settings, field)
    return list(value) if isinstance(value, tuple) else value
