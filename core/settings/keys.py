"""The `ansible.cfg` keys and `ANSIBLE_*` variables behind each field of `Settings`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .values import Written, boolean, choice, colon_paths, comma_paths, integer, names, path, text


class Key(NamedTuple):
    """Where a setting may be written. Of several names, the last that is set wins."""

    read: Callable[[Written], Any]
    ini: str  # "section.key", separated by spaces; a bare key is in [defaults]
    env: str  # without "ANSIBLE_", separated by spaces


def ini_keys(spelling: str) -> list[tuple[str, str]]:
    parts = (name.rpartition(".") for name in spelling.split())
    return [(section or "defaults", key) for section, _, key in parts]


def variables(spelling: str) -> list[str]:
    return [f"ANSIBLE_{name}" for name in spelling.split()]


_REACTION = choice("warning", "error", "ignore")

HOME = Key(path, "home", "HOME")

_KINDS_WITH_PATHS = (
    *("action", "become", "cache", "callback", "connection"),
    *("filter", "inventory", "lookup", "test", "vars"),
)
PLUGIN_PATHS = {
    "module": Key(colon_paths, "library", "LIBRARY"),
    "module_utils": Key(colon_paths, "module_utils", "MODULE_UTILS"),
    "doc_fragments": Key(colon_paths, "doc_fragment_plugins", "DOC_FRAGMENT_PLUGINS"),
    **{kind: Key(colon_paths, f"{kind}_plugins", f"{kind.upper()}_PLUGINS") for kind in _KINDS_WITH_PATHS},
}

FIELDS = {
    "inventory": Key(comma_paths, "inventory", "INVENTORY"),
    "tags": Key(names, "tags.run", "RUN_TAGS"),
    "skip_tags": Key(names, "tags.skip", "SKIP_TAGS"),
    "module_name": Key(text, "module_name", ""),
    "module_args": Key(text, "module_args", "MODULE_ARGS"),
    "playbook_dir": Key(path, "playbook_dir", "PLAYBOOK_DIR"),
    "ad_hoc_callbacks": Key(boolean, "bin_ansible_callbacks", "LOAD_CALLBACK_PLUGINS"),
    "forks": Key(integer, "forks", "FORKS"),
    "diff": Key(boolean, "diff.always", "DIFF_ALWAYS"),
    "force_handlers": Key(boolean, "force_handlers", "FORCE_HANDLERS"),
    "any_errors_fatal": Key(boolean, "any_errors_fatal", "ANY_ERRORS_FATAL"),
    "error_on_missing_handler": Key(boolean, "error_on_missing_handler", "ERROR_ON_MISSING_HANDLER"),
    "strategy": Key(text, "strategy", "STRATEGY"),
    "task_timeout": Key(integer, "task_timeout", "TASK_TIMEOUT"),
    "poll_interval": Key(integer, "poll_interval", "POLL_INTERVAL"),
    "debug": Key(boolean, "debug", "DEBUG"),
    "no_log": Key(boolean, "no_log", "NO_LOG"),
    "enable_task_debugger": Key(boolean, "enable_task_debugger", "ENABLE_TASK_DEBUGGER"),
    "task_debugger_ignore_errors": Key(boolean, "task_debugger_ignore_errors", "TASK_DEBUGGER_IGNORE_ERRORS"),
    "retry_files_enabled": Key(boolean, "retry_files_enabled", "RETRY_FILES_ENABLED"),
    "retry_files_save_path": Key(path, "retry_files_save_path", "RETRY_FILES_SAVE_PATH"),
    # Connections
    "connection": Key(text, "transport", "TRANSPORT"),
    "remote_user": Key(text, "remote_user", "REMOTE_USER"),
    "remote_port": Key(integer, "remote_port", "REMOTE_PORT"),
    "private_key_file": Key(path, "private_key_file", "PRIVATE_KEY_FILE"),
    "timeout": Key(integer, "timeout", "TIMEOUT"),
    "host_key_checking": Key(
        boolean, "host_key_checking ssh_connection.host_key_checking", "HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING"
    ),
    "interpreter_python": Key(text, "interpreter_python", "PYTHON_INTERPRETER"),
    "executable": Key(text, "executable", "EXECUTABLE"),
    "remote_tmp": Key(text, "remote_tmp", "REMOTE_TEMP REMOTE_TMP"),
    "async_dir": Key(text, "async_dir", "ASYNC_DIR"),
    "become": Key(boolean, "privilege_escalation.become", "BECOME"),
    "become_method": Key(text, "privilege_escalation.become_method", "BECOME_METHOD"),
    "become_user": Key(text, "privilege_escalation.become_user", "BECOME_USER"),
    "become_exe": Key(text, "privilege_escalation.become_exe", "BECOME_EXE"),
    "become_flags": Key(text, "privilege_escalation.become_flags", "BECOME_FLAGS"),
    "become_allow_same_user": Key(boolean, "privilege_escalation.become_allow_same_user", "BECOME_ALLOW_SAME_USER"),
    # Secrets
    "ask_pass": Key(boolean, "ask_pass", "ASK_PASS"),
    "ask_become_pass": Key(boolean, "privilege_escalation.become_ask_pass", "BECOME_ASK_PASS"),
    "ask_vault_pass": Key(boolean, "ask_vault_pass", "ASK_VAULT_PASS"),
    "connection_password_file": Key(path, "connection_password_file", "CONNECTION_PASSWORD_FILE"),
    "become_password_file": Key(path, "become_password_file", "BECOME_PASSWORD_FILE"),
    "vault_ids": Key(names, "vault_identity_list", "VAULT_IDENTITY_LIST"),
    "vault_password_files": Key(
        lambda written: (path(written),) if written.text else (), "vault_password_file", "VAULT_PASSWORD_FILE"
    ),
    "vault_id_match": Key(boolean, "vault_id_match", "VAULT_ID_MATCH"),
    "vault_identity": Key(text, "vault_identity", "VAULT_IDENTITY"),
    # Where code comes from
    "roles_path": Key(colon_paths, "roles_path", "ROLES_PATH"),
    "collections_paths": Key(colon_paths, "collections_path", "COLLECTIONS_PATH"),
    "collections_scan_sys_path": Key(boolean, "collections_scan_sys_path", "COLLECTIONS_SCAN_SYS_PATH"),
    "collections_on_ansible_version_mismatch": Key(
        _REACTION, "collections_on_ansible_version_mismatch", "COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH"
    ),
    "module_ignore_exts": Key(names, "module_ignore_exts", "MODULE_IGNORE_EXTS"),
    # Inventory
    "host_pattern_mismatch": Key(_REACTION, "inventory.host_pattern_mismatch", "HOST_PATTERN_MISMATCH"),
    "inventory_enabled": Key(names, "inventory.enable_plugins", "INVENTORY_ENABLED"),
    "inventory_ignore_extensions": Key(
        names, "inventory_ignore_extensions inventory.ignore_extensions", "INVENTORY_IGNORE"
    ),
    "inventory_ignore_patterns": Key(
        names, "inventory_ignore_patterns inventory.ignore_patterns", "INVENTORY_IGNORE_REGEX"
    ),
    "inventory_any_unparsed_is_failed": Key(
        boolean, "inventory.any_unparsed_is_failed", "INVENTORY_ANY_UNPARSED_IS_FAILED"
    ),
    "inventory_unparsed_is_failed": Key(boolean, "inventory.unparsed_is_failed", "INVENTORY_UNPARSED_FAILED"),
    "inventory_unparsed_warning": Key(boolean, "inventory.inventory_unparsed_warning", "INVENTORY_UNPARSED_WARNING"),
    "localhost_warning": Key(boolean, "localhost_warning", "LOCALHOST_WARNING"),
    "force_valid_group_names": Key(
        choice("never", "always", "ignore", "silently"), "force_valid_group_names", "TRANSFORM_INVALID_GROUP_CHARS"
    ),
    # Variables and facts
    "hash_behaviour": Key(choice("replace", "merge"), "hash_behaviour", "HASH_BEHAVIOUR"),
    "precedence": Key(names, "precedence", "PRECEDENCE"),
    "vars_plugins_enabled": Key(names, "vars_plugins_enabled", "VARS_ENABLED"),
    "run_vars_plugins": Key(choice("demand", "start"), "run_vars_plugins", "RUN_VARS_PLUGINS"),
    "playbook_vars_root": Key(choice("top", "bottom", "all"), "playbook_vars_root", "PLAYBOOK_VARS_ROOT"),
    "private_role_vars": Key(boolean, "private_role_vars", "PRIVATE_ROLE_VARS"),
    "gathering": Key(choice("implicit", "explicit", "smart"), "gathering", "GATHERING"),
    "facts_modules": Key(names, "facts_modules", "FACTS_MODULES"),
    "inject_facts_as_vars": Key(boolean, "inject_facts_as_vars", "INJECT_FACT_VARS"),
    "fact_caching": Key(text, "fact_caching", "CACHE_PLUGIN"),
    "fact_caching_connection": Key(path, "fact_caching_connection", "CACHE_PLUGIN_CONNECTION"),
    "fact_caching_prefix": Key(text, "fact_caching_prefix", "CACHE_PLUGIN_PREFIX"),
    "fact_caching_timeout": Key(integer, "fact_caching_timeout", "CACHE_PLUGIN_TIMEOUT"),
    # The language
    "allow_broken_conditionals": Key(boolean, "allow_broken_conditionals", "ALLOW_BROKEN_CONDITIONALS"),
    "allow_embedded_templates": Key(boolean, "allow_embedded_templates", "ALLOW_EMBEDDED_TEMPLATES"),
    "ansible_managed": Key(text, "ansible_managed", ""),
    "jinja2_extensions": Key(names, "jinja2_extensions", "JINJA2_EXTENSIONS"),
    "duplicate_dict_key": Key(choice("warn", "error", "ignore"), "duplicate_dict_key", "DUPLICATE_YAML_DICT_KEY"),
    "yaml_extensions": Key(names, "yaml_valid_extensions", "YAML_FILENAME_EXT"),
    "invalid_task_attribute_failed": Key(boolean, "invalid_task_attribute_failed", "INVALID_TASK_ATTRIBUTE_FAILED"),
    # What modules are told
    "no_target_syslog": Key(boolean, "no_target_syslog", "NO_TARGET_SYSLOG"),
    "syslog_facility": Key(text, "syslog_facility", "SYSLOG_FACILITY"),
    "target_log_info": Key(text, "target_log_info", "TARGET_LOG_INFO"),
    "selinux_special_fs": Key(names, "selinux.special_context_filesystems", "SELINUX_SPECIAL_FS"),
    # Output
    "verbosity": Key(integer, "verbosity", "VERBOSITY"),
    "verbose_to_stderr": Key(boolean, "verbose_to_stderr", "VERBOSE_TO_STDERR"),
    "deprecation_warnings": Key(boolean, "deprecation_warnings", "DEPRECATION_WARNINGS"),
    "display_args_to_stdout": Key(boolean, "display_args_to_stdout", "DISPLAY_ARGS_TO_STDOUT"),
    "display_skipped_hosts": Key(boolean, "display_skipped_hosts", "DISPLAY_SKIPPED_HOSTS"),
    "display_ok_hosts": Key(boolean, "display_ok_hosts", "DISPLAY_OK_HOSTS"),
    "display_failed_stderr": Key(boolean, "display_failed_stderr", "DISPLAY_FAILED_STDERR"),
    "show_custom_stats": Key(boolean, "show_custom_stats", "SHOW_CUSTOM_STATS"),
    "show_per_host_start": Key(boolean, "show_per_host_start", "SHOW_PER_HOST_START"),
    "show_task_path_on_failure": Key(boolean, "show_task_path_on_failure", "SHOW_TASK_PATH_ON_FAILURE"),
    "check_mode_markers": Key(boolean, "check_mode_markers", "CHECK_MODE_MARKERS"),
    "stdout_callback": Key(text, "stdout_callback", "STDOUT_CALLBACK"),
    "callbacks_enabled": Key(names, "callbacks_enabled", "CALLBACKS_ENABLED"),
    "result_format": Key(choice("json", "yaml"), "callback_result_format", "CALLBACK_RESULT_FORMAT"),
    "pretty_results": Key(boolean, "callback_format_pretty", "CALLBACK_FORMAT_PRETTY"),
    "diff_context": Key(integer, "diff.context", "DIFF_CONTEXT"),
    "max_diff_size": Key(integer, "max_diff_size", "MAX_DIFF_SIZE"),
    "force_color": Key(boolean, "force_color", "FORCE_COLOR"),
    "nocolor": Key(boolean, "nocolor", "NOCOLOR"),
    "log_path": Key(path, "log_path", "LOG_PATH"),
}
