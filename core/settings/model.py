"""What the flags, `ansible.cfg` and the `ANSIBLE_*` variables ask of a run. `load.py` fills it in."""

from __future__ import annotations

import os
from collections.abc import Sequence

from msgspec import Struct, field

from ..values.key_values import unquote

Paths = tuple[str, ...]

# Each kind of plugin, and the name of its directory under `~/.ansible/plugins`.
PLUGIN_DIRECTORIES = {
    "module": "modules",
    "module_utils": "module_utils",
    "action": "action",
    "become": "become",
    "cache": "cache",
    "callback": "callback",
    "connection": "connection",
    "filter": "filter",
    "inventory": "inventory",
    "lookup": "lookup",
    "strategy": "strategy",
    "test": "test",
    "vars": "vars",
    "doc_fragments": "doc_fragments",
}
DEFAULT_HOME = "~/.ansible"
DEFAULT_INVENTORY = "/etc/ansible/hosts"
_NEVER_CODE = (".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst")


def search_path(name: str, home: str = DEFAULT_HOME) -> Paths:
    """The user's directory of that name, then the system's."""
    directories = [os.path.join(os.path.expanduser(home), name), f"/usr/share/ansible/{name}"]
    if name == "roles":
        directories.append("/etc/ansible/roles")
    return tuple(directories)


def default_plugin_paths(home: str = DEFAULT_HOME) -> dict[str, Paths]:
    return {kind: search_path(f"plugins/{directory}", home) for kind, directory in PLUGIN_DIRECTORIES.items()}


class AdHocTask(Struct, frozen=True):
    """One task, in place of playbooks."""

    pattern: str
    module: str
    arguments: str = ""  # as in a task's one-line form, or JSON
    background: int = 0  # the seconds of `async`
    one_line: bool = False
    tree: str = ""  # a directory for each host's result


class Settings(Struct, frozen=True, kw_only=True):
    """`Settings()` holds Ansible's defaults. Paths are absolute, except the playbooks', which are as typed."""

    # What to run
    playbooks: Paths = ()
    inventory: Paths = (DEFAULT_INVENTORY,)  # a list of hosts, such as "a,b", stays as typed
    limit: str | None = None
    extra_vars: tuple[str, ...] = ()
    tags: tuple[str, ...] = ("all",)
    skip_tags: tuple[str, ...] = ()
    start_at_task: str | None = None
    list_hosts: bool = False
    list_tasks: bool = False
    list_tags: bool = False
    syntax_check: bool = False
    ad_hoc: AdHocTask | None = None
    module_name: str = "command"  # these four are for `ad_hoc` alone
    module_args: str = ""
    playbook_dir: str | None = None
    ad_hoc_callbacks: bool = False

    # How to run it
    forks: int = 5
    workers: int | None = None
    check: bool = False
    diff: bool = False
    step: bool = False
    hold: bool = False
    confirm: bool = False
    on_screen: bool = False  # diffs are gathered unasked, and a dry run keeps its logins for applying its plan
    force_handlers: bool = False
    any_errors_fatal: bool = False
    error_on_missing_handler: bool = True
    strategy: str = "linear"
    task_timeout: int = 0
    poll_interval: int = 15
    no_log: bool = False
    enable_task_debugger: bool = False
    task_debugger_ignore_errors: bool = True
    retry_files_enabled: bool = False
    retry_files_save_path: str | None = None

    # Connections
    connection: str = "ssh"
    remote_user: str | None = None
    remote_port: int | None = None
    private_key_file: str | None = None
    timeout: int = 10
    ssh_common_args: str | None = None  # these two are the flags alone: `option` has the configured values
    ssh_extra_args: str | None = None
    host_key_checking: bool = True
    interpreter_python: str = "auto"
    executable: str = "/bin/sh"
    remote_tmp: str = "~/.ansible/tmp"
    async_dir: str = "~/.ansible_async"
    become: bool = False
    become_method: str = "sudo"
    become_user: str = "root"
    become_exe: str | None = None
    become_flags: str | None = None
    become_allow_same_user: bool = False
    from_flags: frozenset[str] = frozenset()  # the fields that a flag set, which beat a plugin's own keys

    # Secrets
    ask_pass: bool = False
    ask_become_pass: bool = False
    ask_vault_pass: bool = False
    ask_early: bool = False
    no_prompt: bool = False
    drop_in: bool = False  # a program may be at the terminal, which expects only Ansible's questions
    connection_password_file: str | None = None
    become_password_file: str | None = None
    vault_ids: tuple[str, ...] = ()  # vault_identity_list, then each --vault-id
    vault_password_files: Paths = ()  # each --vault-password-file, then the configured one
    vault_id_match: bool = False
    vault_identity: str = "default"  # the id of a password that was given without one

    # Where code comes from
    roles_path: Paths = field(default_factory=lambda: search_path("roles"))
    collections_paths: Paths = field(default_factory=lambda: search_path("collections"))
    collections_scan_sys_path: bool = True
    collections_on_ansible_version_mismatch: str = "warning"
    plugin_paths: dict[str, Paths] = field(default_factory=default_plugin_paths)
    module_ignore_exts: tuple[str, ...] = (*_NEVER_CODE, ".yaml", ".yml", ".ini")

    # Inventory
    host_pattern_mismatch: str = "warning"
    inventory_enabled: tuple[str, ...] = ("host_list", "script", "auto", "yaml", "ini", "toml")
    inventory_ignore_extensions: tuple[str, ...] = (*_NEVER_CODE, ".orig", ".cfg", ".retry")
    inventory_ignore_patterns: tuple[str, ...] = ()
    inventory_any_unparsed_is_failed: bool = False
    inventory_unparsed_is_failed: bool = False
    inventory_unparsed_warning: bool = True
    localhost_warning: bool = True
    force_valid_group_names: str = "never"

    # Variables and facts
    hash_behaviour: str = "replace"
    precedence: tuple[str, ...] = (
        "all_inventory",
        "groups_inventory",
        "all_plugins_inventory",
        "all_plugins_play",
        "groups_plugins_inventory",
        "groups_plugins_play",
    )
    vars_plugins_enabled: tuple[str, ...] = ("host_group_vars",)
    run_vars_plugins: str = "demand"
    playbook_vars_root: str = "top"
    private_role_vars: bool | None = None  # an explicit False makes included roles public too
    gathering: str = "implicit"
    facts_modules: tuple[str, ...] = ("smart",)
    inject_facts_as_vars: bool = True
    fact_caching: str = "memory"
    fact_caching_connection: str | None = None
    fact_caching_prefix: str | None = None
    fact_caching_timeout: int = 86400
    flush_cache: bool = False

    # The language
    allow_broken_conditionals: bool = False
    allow_embedded_templates: bool = True
    ansible_managed: str = "Ansible managed"
    jinja2_extensions: tuple[str, ...] = ()
    duplicate_dict_key: str = "warn"
    yaml_extensions: tuple[str, ...] = (".yml", ".yaml", ".json")
    invalid_task_attribute_failed: bool = True

    # What modules are told
    no_target_syslog: bool = False
    syslog_facility: str = "LOG_USER"
    target_log_info: str | None = None
    selinux_special_fs: tuple[str, ...] = ("fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat")

    # Output
    verbosity: int = 0
    debug: bool = False  # every line of the engine's log, with results shown as at `verbosity`
    verbose_to_stderr: bool = False
    deprecation_warnings: bool = True
    display_args_to_stdout: bool = False
    display_skipped_hosts: bool = True
    display_ok_hosts: bool = True
    display_failed_stderr: bool = False
    show_custom_stats: bool = False
    show_per_host_start: bool = False
    show_task_path_on_failure: bool = False
    check_mode_markers: bool = False
    stdout_callback: str = "default"
    callbacks_enabled: tuple[str, ...] = ()
    result_format: str = "json"
    pretty_results: bool | None = None
    diff_context: int = 3
    max_diff_size: int = 104448
    force_color: bool = False
    nocolor: bool = False
    log_path: str | None = None

    warnings: tuple[str, ...] = ()  # about the settings themselves, such as one that is not honoured

    # The sources, for `option`
    config_file: str | None = None
    ini: dict[tuple[str, str], str] = {}
    environment: dict[str, str] = {}

    def __repr__(self) -> str:
        # Extra vars and the environment may hold passwords.
        return f"Settings(playbooks={self.playbooks!r}, config_file={self.config_file!r})"

    @property
    def log_level(self) -> int:
        return max(self.verbosity, 6 if self.debug else 0)

    def option(self, ini: Sequence[tuple[str, str]], env: Sequence[str]) -> str | None:
        """A plugin's option as written. As in Ansible, a variable beats the file, and the last name of a list wins."""
        for name in reversed(env):
            if name in self.environment:
                return self.environment[name]
        for key in reversed(ini):
            if key in self.ini:
                return unquote(self.ini[key])
        return None
