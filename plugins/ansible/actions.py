"""Action plugins written for Ansible. One runs in the sidecar, and reaches its host through the services here."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_api.action import Action, AddHost, JoinGroup, Result, SetStats, TaskContext
from ...core.plugin_loader import PluginRef, module_loader
from ...core.plugin_loader.action_groups import action_groups
from ...core.plugin_loader.search import BUILTIN, LEGACY, split_name
from ...core.values import masking
from .bundle import REMOTE_PACKAGE, remote_bundle
from .folders import read_file
from .modules import AnsibleModule, real_module
from .sidecar.client import Services, plugin_setup, task_process


def action_class(ref: PluginRef) -> type[Action]:
    source = read_file(ref.path)

    class AnsibleAction(Action):
        # Read from the text, since the parent asks too, and runs no third party's code.
        once_per_batch = bool(re.search(rb"\n\s+BYPASS_HOST_LOOP\s*=\s*True", source))
        takes_bare_text = bool(re.search(rb"\n\s+supports_raw_params\s*=\s*True", source))
        supports_async = True  # Ansible's base class checks this, and check mode

        def run(self, context: TaskContext) -> Result:
            return _run(ref, context)

    return AnsibleAction


def _run(ref: PluginRef, context: TaskContext) -> Result:
    if context.previewing and ref.name.startswith(f"{LEGACY}."):
        return {"skipped": True, "changed": False, "msg": "This action plugin may not honour check mode."}
    host = _Host(context)
    variables = dict(context.templar.variables)
    if context.delegate:
        variables["ansible_delegated_vars"] = {context.delegate: dict(context.target_templar.variables)}
    setup = plugin_setup(ref, context.loader)
    services: Services = {
        "run_module": host.run_module,
        "execute": host.execute,
        "put": host.put,
        "fetch": host.fetch,
        "reset": context.reset_connection,
        "secret": masking.add_sensitive,
    }
    with context.target.device_socket() as socket:
        if socket:
            variables["ansible_socket"] = socket
        fields = _task_fields(ref, context), _connection_fields(context) | {"socket_path": socket}
        process = task_process()
        result = process.call("actions:run", setup, *fields, variables, templar=context.templar, services=services)
    if not isinstance(result, dict):
        raise CallboardError(f"The action plugin '{ref.name}' returned {type(result).__name__}, not a dictionary.")
    _take_effects(result, context)
    return {key: value for key, value in result.items() if not _is_internal(str(key))}


def _is_internal(key: str) -> bool:
    return key.startswith("_ansible_") and key != "_ansible_no_log"


def _task_fields(ref: PluginRef, context: TaskContext) -> dict[str, Any]:
    settings = context.settings
    keywords = context.keywords()
    return {
        "any_errors_fatal": settings.any_errors_fatal,
        "become": settings.become,
        "become_method": settings.become_method,
        "connection": settings.connection,
        "poll": settings.poll_interval,
        "remote_user": settings.remote_user,
        "timeout": settings.task_timeout,
        **keywords,
        "module_defaults": {_as_resolved(name): given for name, given in keywords["module_defaults"].items()},
        "play": context.templar.variables.get("ansible_play_name", ""),
        "action_groups": _groups_by_action(keywords["module_defaults"], context.collections),
        "action": context.action,
        "resolved_action": _as_resolved(ref.name),
        "args": context.args,
        "check_mode": context.check_mode,
        "diff": context.diff,
        "no_log": context.no_log,
        "async_val": context.async_seconds,
        "environment": [context.environment],
        "delegate_to": context.delegate,
        "collections": _with_legacy(context.collections),
        "search_path": context.search_path,
        "role_path": context.role_path,
        "path": f"{context.origin.path}:{context.origin.line}" if context.origin else "",
    }


def _as_resolved(name: str) -> str:
    return name.removeprefix(f"{LEGACY}.")


def _groups_by_action(module_defaults: Mapping[str, Any], collections: tuple[str, ...]) -> dict[str, list[str]]:
    """For an action that picks a module, and applies that module's defaults."""
    groups: dict[str, list[str]] = {}
    for key in module_defaults:
        if key.startswith("group/"):
            group = key.removeprefix("group/")
            for member in action_groups(group, collections):
                groups.setdefault(_as_resolved(member), []).append(group)
    return groups


def _with_legacy(collections: tuple[str, ...]) -> tuple[str, ...]:
    """Ansible's loaders search only what the list names."""
    if not collections or BUILTIN in collections or LEGACY in collections:
        return collections
    return (*collections, LEGACY)


def _connection_fields(context: TaskContext) -> dict[str, Any]:
    play = context.play_context
    return {
        **dict.fromkeys(("private_key_file", "ssh_args", "ssh_common_args", "ssh_extra_args", "docker_extra_args")),
        "timeout": context.settings.timeout,
        **play.options,
        "connection": play.connection.removeprefix(f"{BUILTIN}.").replace("smart", "ssh"),
        "remote_addr": play.address,
        "port": play.port,
        "remote_user": play.remote_user,
        "become": play.become,
        "become_method": play.become_method.rpartition(".")[2],
        "become_user": play.become_user,
        "executable": play.executable,
        "remote_tmp": play.remote_tmp,
        "verbosity": context.settings.verbosity,
    }


def _take_effects(result: Result, context: TaskContext) -> None:
    """Ansible's actions change the run through keys of their results. Modules' results lose those keys."""
    context.always_show |= bool(result.get("_ansible_verbose_always"))
    host = result.get("add_host")
    if isinstance(host, dict) and "host_name" in host:
        context.effects.append(AddHost(host["host_name"], tuple(host.get("groups", ())), host.get("host_vars", {})))
    group = result.get("add_group")
    if isinstance(group, str):
        context.effects.append(JoinGroup(group, tuple(result.get("parent_groups", ()))))
    stats = result.get("ansible_stats")
    if isinstance(stats, dict) and isinstance(stats.get("data"), dict):
        context.effects.append(SetStats(stats["data"], bool(stats.get("per_host")), bool(stats.get("aggregate", True))))


class _Host:
    def __init__(self, context: TaskContext) -> None:
        self._context = context

    def run_module(
        self, name: str, args: dict[str, Any], internal: dict[str, Any], as_job: bool, local: bool
    ) -> Result:
        context = self._context.on_controller() if local else self._context
        ref = module_loader.find(name, context.collections)
        if ref is None:
            raise CallboardError(f"The action plugin asked for the module {name}, which was not found.")
        # The plugin may pass arguments that are private to ansible-core's own module, so it gets no native one.
        real = real_module(split_name(ref.name)[1]) if ref.name.startswith(f"{BUILTIN}.") else None
        module = real or module_loader.get(name, context.collections)
        if isinstance(module, AnsibleModule):
            module = module.with_internal_arguments(internal)
        result: Result = module.start_job(context, args) if as_job else module.run(context, args)
        return {key: value for key, value in result.items() if key not in ("add_host", "add_group")}

    def execute(self, command: str, stdin: bytes) -> tuple[int, bytes, bytes]:
        done = self._call("execute", {"command": command}, payload=stdin)
        return done["rc"], base64.b64decode(done["stdout"]), base64.b64decode(done["stderr"])

    def put(self, local: str, remote: str) -> None:
        try:
            open(local, "rb").close()
        except OSError as error:
            raise CallboardError(f"Cannot read {local}: {error.strerror}.") from error
        self._call("put", {"path": remote}, upload=lambda: open(local, "rb"))  # noqa: SIM115

    def fetch(self, remote: str, local: str) -> None:
        try:
            with open(local, "wb") as file:
                self._call("fetch", {"path": remote}, download=file)
        except OSError as error:
            raise CallboardError(f"Cannot write {local}: {error.strerror}.") from error

    def _call(self, function: str, args: Mapping[str, Any], **transfers: Any) -> Any:
        target = self._context.target
        reply = target.call(f"{REMOTE_PACKAGE}.transfer:{function}", args, bundles=(remote_bundle(),), **transfers)
        if not isinstance(reply, dict):
            raise CallboardError("The host sent a malformed reply to the action plugin.")
        if "error" in reply:
            raise CallboardError(str(reply["error"]))
        return reply
