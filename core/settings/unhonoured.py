"""One warning for each setting that would change Ansible's run, and does not change ours."""

from __future__ import annotations

from collections.abc import Iterator

from ..errors import suggest
from .keys import FIELDS, HOME, PLUGIN_PATHS, ini_keys, variables
from .model import Settings

# Other sections belong to plugins, which read them by themselves.
_CORE_SECTIONS = ("defaults", "privilege_escalation", "ssh_connection", "connection", "inventory", "diff", "tags")

# Keys that a plugin reads with `Settings.option`.
_PLUGIN_KEYS = """
    connection.retries ssh_connection.retries ssh_connection.ssh_args ssh_connection.ssh_common_args
    ssh_connection.ssh_extra_args ssh_connection.ssh_executable ssh_connection.timeout ssh_connection.pkcs11_provider
    ssh_connection.verbosity ssh_connection.control_path ssh_connection.control_path_dir ssh_connection.usetty
    ssh_connection.sshpass_prompt podman_extra_args inventory.cache inventory.cache_connection inventory.cache_plugin
    inventory.cache_prefix inventory.cache_timeout python_module_rlimit_nofile validate_action_group_metadata
    allow_world_readable_tmpfiles common_remote_group network_group_modules cliconf_plugins httpapi_plugins
    netconf_plugins terminal_plugins
"""

# Keys that cannot matter: they tune machinery that we do not have, serve other commands, or do nothing in Ansible.
_IRRELEVANT_KEYS = """
    nocows cow_selection cowpath cowsay_enabled_stencils pipelining connection.pipelining ssh_connection.pipelining
    ssh_connection.scp_if_ssh ssh_connection.transfer_method ssh_connection.sftp_batch_mode
    ssh_connection.scp_executable ssh_connection.sftp_executable ssh_connection.password_mechanism
    privilege_escalation.agnostic_become_prompt local_tmp module_compression internal_poll_interval
    admin_users system_tmpdirs old_plugin_cache_clear use_persistent_connections win_async_startup_timeout editor pager
    docsite_root_url devel_warning system_warnings inventory.export vault_encrypt_identity vault_encrypt_salt
    jinja2_native error_on_undefined_vars allow_unsafe_lookups null_representation su command_warnings action_warnings
"""

_RENAMED_KEYS = {
    "callback_whitelist": "[defaults] callbacks_enabled",
    "cow_whitelist": "[defaults] cowsay_enabled_stencils",
    "hostfile": "[defaults] inventory",
    "sudo_user": "[privilege_escalation] become_user",
    "sudo_exe": "[privilege_escalation] become_exe",
    "sudo_flags": "[privilege_escalation] become_flags",
    "ask_sudo_pass": "[privilege_escalation] become_ask_pass",
}

# Ansible's own variables only: users keep others of their own under the same prefix.
_UNHONOURED_VARIABLES = """
    DISPLAY_TRACEBACK KEEP_REMOTE_FILES LOG_FILTER LOG_VERBOSITY MODULE_STRICT_UTF8_RESPONSE
    SCP_EXTRA_ARGS SFTP_EXTRA_ARGS SSH_AGENT SSH_AGENT_EXECUTABLE SSH_AGENT_KEY_LIFETIME
    STRATEGY_PLUGINS
"""


def honoured_keys() -> list[tuple[str, str]]:
    keys = [HOME, *FIELDS.values(), *PLUGIN_PATHS.values()]
    return ini_keys(" ".join(key.ini for key in keys)) + ini_keys(_PLUGIN_KEYS)


def irrelevant_keys() -> list[tuple[str, str]]:
    return ini_keys(_IRRELEVANT_KEYS)


def describe_unhonoured(settings: Settings) -> Iterator[str]:
    yield from _keys(settings)
    for name in variables(_UNHONOURED_VARIABLES):
        if settings.environment.get(name):
            yield f"callboard does not honour {name}."


def _keys(settings: Settings) -> Iterator[str]:
    if not settings.ini:
        return
    known = {*honoured_keys(), *irrelevant_keys()}
    for section, key in settings.ini:
        if section in _CORE_SECTIONS and (section, key) not in known:
            hint = _hint(section, key, known)
            yield f"callboard does not honour [{section}] {key} in {settings.config_file}. {hint}".rstrip()


def _hint(section: str, key: str, known: set[tuple[str, str]]) -> str:
    if key in _RENAMED_KEYS:
        return f"Ansible no longer reads it either: it is now {_RENAMED_KEYS[key]}."
    if right_section := min((place for place, name in known if name == key), default=None):
        return f"It belongs in [{right_section}]."
    # Keys that mean quite different things share long words, so only a slip of the keyboard gets a suggestion.
    return suggest(key, (name for place, name in known if place == section), likeness=0.85)
