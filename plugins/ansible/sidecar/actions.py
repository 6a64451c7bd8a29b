"""Runs an action plugin on Ansible's own base class, with stand-ins for its task and its connection."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleActionSkip
from ansible.module_utils.connection import Connection as DeviceClient
from ansible.module_utils.connection import ConnectionError as DeviceError
from ansible.plugins import loader as plugin_loaders
from ansible.plugins.action import ActionBase
from ansible.template import Templar

from ....core.errors import CallboardError
from .. import runtime
from ..remote.results import NO_TRACEBACK
from . import fork
from .messages import PluginSetup
from .task import Fields, Task
from .values import from_ansible, task_variables, to_ansible


def run(
    setup: PluginSetup, task_fields: dict[str, Any], connection_fields: dict[str, Any], variables: dict[str, Any]
) -> Any:
    ActionBase._execute_module = _execute_module
    loader = fork.data_loader(setup)
    variables = task_variables(variables)
    fields = from_ansible(connection_fields)
    task = Task.from_fields(to_ansible(task_fields))
    play_context = PlayContext(check_mode=task.check_mode, diff=task.diff, no_log=task.no_log, **fields)
    action = fork.load_plugin(
        setup,
        task=task,
        connection=DeviceConnection(play_context) if play_context.socket_path else Connection(play_context),
        play_context=play_context,
        loader=loader,
        templar=Templar(loader=loader, variables=variables),
        shared_loader_obj=plugin_loaders,
    )
    try:
        result = action.run(task_vars=variables)
    except (AnsibleActionFail, AnsibleActionSkip) as error:
        outcome = "skipped" if isinstance(error, AnsibleActionSkip) else "failed"
        given = error.result_contribution if hasattr(error, "result_contribution") else error.result  # 2.19, or later
        result = {"msg": runtime.describe(error), **given, outcome: True}
    finally:
        action.cleanup()
    if isinstance(result, dict) and not isinstance(result.get("exception", ""), str):
        result = {**result, "exception": NO_TRACEBACK}
    return from_ansible(result, keep_trust=True)


def _execute_module(
    action: Any,
    module_name: str | None = None,
    module_args: dict[str, Any] | None = None,
    tmp: object = None,
    task_vars: object = None,
    persist_files: bool = False,
    delete_remote_tmp: object = None,
    wrap_async: bool = False,
    ignore_unknown_opts: bool = False,
) -> Any:
    """Takes the place of `ActionBase._execute_module`, so it keeps that signature."""
    task = action._task
    connection = action._connection
    local = not isinstance(connection, Connection)
    if local and connection.transport != "local":
        raise CallboardError(f"An action plugin may not open a '{connection.transport}' connection of its own.")
    name = from_ansible(module_name or task.action)
    internal = {
        "module_name": name,
        "check_mode": bool(task.check_mode),
        "diff": bool(task.diff),
        "ignore_unknown_opts": ignore_unknown_opts,
        "tmpdir": from_ansible(connection._shell.tmpdir),
    }
    args = from_ansible(task.args if module_args is None else module_args)
    args = {key: value for key, value in args.items() if not str(key).startswith("_ansible_")}
    result = fork.ask("run_module", name, args, internal, bool(wrap_async), local)
    for stream in ("stdout", "stderr"):
        if stream in result:
            result.setdefault(f"{stream}_lines", str(result[stream] or "").splitlines())
    return result


class PlayContext(Fields):
    shell = password = become_pass = network_os = None
    pipelining = True


class Connection:
    """Everything runs as the task's become user, so Ansible's code must not add a become of its own."""

    become = socket_path = default_user = None
    has_native_async = always_pipeline_modules = supports_persistence = force_persistence = has_tty = False
    has_pipelining = allow_executable = connected = True
    allow_extras = False
    module_implementation_preferences = ("",)

    def __init__(self, play_context: PlayContext) -> None:
        self._play_context = play_context
        self.transport = self._load_name = self.ansible_name = play_context.connection
        self.docker_cmd = "docker"
        self._options = {**vars(play_context), "host": play_context.remote_addr, "podman_executable": "podman"}
        if play_context.become:
            self._options["remote_user"] = play_context.become_user
        self._shell = plugin_loaders.shell_loader.get("sh")
        self._shell.set_options(direct={"remote_tmp": play_context.remote_tmp})

    def get_option(self, name: str, hostvars: object = None) -> Any:
        return self._options[name]

    def has_option(self, name: str) -> bool:
        return name in self._options

    def set_option(self, name: str, value: Any) -> None:
        self._options[name] = value

    def is_pipelining_enabled(self, wrap_async: bool = False) -> bool:
        return True

    def exec_command(self, cmd: str, in_data: bytes | str | None = None, sudoable: bool = True) -> Any:
        stdin = in_data.encode() if isinstance(in_data, str) else bytes(in_data or b"")
        return fork.ask("execute", from_ansible(cmd), stdin)

    def put_file(self, in_path: str, out_path: str) -> None:
        fork.ask("put", os.path.abspath(from_ansible(in_path)), from_ansible(out_path))

    def fetch_file(self, in_path: str, out_path: str) -> None:
        fork.ask("fetch", from_ansible(in_path), os.path.abspath(from_ansible(out_path)))

    def reset(self) -> None:
        fork.ask("reset")

    def close(self) -> None:
        """The link belongs to the worker, and outlives the task."""


class DeviceConnection(Connection):
    """A network action may import its module and run it in this process, which ends with the task."""

    supports_persistence = force_persistence = _remote_is_local = True

    def __init__(self, play_context: PlayContext) -> None:
        super().__init__(play_context)
        self.socket_path = self._socket_path = play_context.socket_path
        self._device = DeviceClient(self.socket_path)
        self._network_os = play_context.network_os

    def get_option(self, name: str, hostvars: object = None) -> Any:
        try:
            return self._device.get_option(name)
        except DeviceError as error:
            raise KeyError(name) from error

    def set_option(self, name: str, value: Any) -> None:
        self._device.set_option(name, value)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._device, name)
