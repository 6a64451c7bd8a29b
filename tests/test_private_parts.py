"""Every private or undocumented part of Jinja, Textual and ansible-core that we override, replace or call.

An override of a method that is gone fails silently. So pass this test before raising a ceiling in pyproject.toml.
"""

import asyncio
import inspect
import json
import pkgutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from support.cli import clean_environment

ROOT = Path(__file__).parents[1]
DATA = "not a function"

# By the directory that uses them. `Class().name` is an attribute of an instance.
PARTS = {
    "core/templating": {
        "jinja2.compiler:CodeGenerator._output_child_to_const": "(self, node, frame, finalize)",
        "jinja2.compiler:CodeGenerator._output_child_pre": "(self, node, frame, finalize)",
        "jinja2.compiler:CodeGenerator._output_child_post": "(self, node, frame, finalize)",
        "jinja2.compiler:CodeGenerator.enter_frame": "(self, frame)",
        "jinja2.compiler:CodeGenerator.get_context_ref": "(self)",
        "jinja2.compiler:CodeGenerator.visit_Getattr": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.visit_Getitem": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.visit_Template": "(self, node, frame=)",
        "jinja2.compiler:CodeGenerator.visit_Const": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.visit_For": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.visit_List": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.visit_Dict": "(self, node, frame)",
        "jinja2.compiler:CodeGenerator.write": "(self, x)",
        "jinja2.environment:TemplateModule": "(template, context, body_stream=)",
        "jinja2.idtracking:Symbols().loads": DATA,
        "jinja2.idtracking:VAR_LOAD_RESOLVE": DATA,
        "jinja2.lexer:Lexer": "(environment)",
        "jinja2.lexer:Lexer.wrap": "(self, stream, name=, filename=)",
        "jinja2.lexer:Lexer().newline_sequence": DATA,
        "jinja2.lexer:Lexer().rules": DATA,
        "jinja2.lexer:_Rule.tokens": DATA,
        "jinja2.lexer:TOKEN_EOF": DATA,
        "jinja2.lexer:TOKEN_STRING": DATA,
        "jinja2.lexer:TOKEN_VARIABLE_BEGIN": DATA,
        "jinja2.lexer:describe_token": "(token)",
        "jinja2.loaders:split_template_path": "(template)",
        "jinja2.parser:Parser": "(environment, source, name=, filename=, state=)",
        "jinja2.parser:Parser.parse_expression": "(self, with_condexpr=)",
        "jinja2.parser:Parser.subparse": "(self, end_tokens=)",
        "jinja2.runtime:BlockReference": "(name, context, stack, depth)",
        "jinja2.runtime:Context": "(environment, parent, name, blocks, globals=)",
        "jinja2.runtime:Context.derived": "(self, locals=)",
        "jinja2.runtime:Context.get_all": "(self)",
        "jinja2:Environment.concat": "(iterable, /)",
        "jinja2:Environment.lexer": DATA,
        "jinja2:Template._get_default_module": "(self, ctx=)",
        "jinja2:Template.get_corresponding_lineno": "(self, lineno)",
        "jinja2:Template().root_render_func": "(context, missing=, environment=)",
        "jinja2:Template().root_render_func.__globals__.__jinja_template__": DATA,
        "jinja2:Template().module._body_stream": DATA,
        "jinja2:Undefined._fail_with_undefined_error": "(self, *args, **kwargs)",
        "jinja2:Undefined()._undefined_hint": DATA,
        "jinja2:Undefined._undefined_message": DATA,
        "jinja2:Undefined()._undefined_name": DATA,
        "jinja2:Undefined()._undefined_obj": DATA,
        "jinja2.filters:sync_do_map.jinja_pass_arg": DATA,
    },
    "plugins/filter": {
        "jinja2.filters:do_pprint": "(value)",
        "jinja2.filters:do_sort": "(environment, value, reverse=, case_sensitive=, attribute=)",
        "jinja2.filters:sync_do_map": "(context, value, *args, **kwargs)",
        "jinja2.filters:sync_do_reject": "(context, value, *args, **kwargs)",
        "jinja2.filters:sync_do_rejectattr": "(context, value, *args, **kwargs)",
        "jinja2.filters:sync_do_select": "(context, value, *args, **kwargs)",
        "jinja2.filters:sync_do_selectattr": "(context, value, *args, **kwargs)",
        "jinja2.filters:sync_do_unique": "(environment, value, case_sensitive=, attribute=)",
        "jinja2:Undefined()._undefined_name": DATA,
    },
    "tui/screen": {
        "textual.app:App._handle_exception": "(self, error)",
        "textual.app:App._print_error_renderables": "(self)",
        "textual.app:App()._driver": DATA,
        "textual.app:App()._exit": DATA,
        "textual.app:App()._exit_renderables": DATA,
        "textual.drivers.linux_driver:LinuxDriver._sigcont_application": "(self, *_)",
        "textual.drivers.linux_driver:LinuxDriver.run_input_thread": "(self)",
        "textual.drivers.linux_driver:LinuxDriver.start_application_mode": "(self)",
        "textual.drivers.linux_driver:LinuxDriver.stop_application_mode": "(self)",
        "textual.drivers.linux_driver:LinuxDriver()._file": DATA,
        "textual.drivers.linux_driver:LinuxDriver()._must_signal_resume": DATA,
        "textual.drivers.linux_driver:LinuxDriver().exit_event": DATA,
        "textual.drivers.linux_driver:LinuxDriver().fileno": DATA,
        "textual.drivers.linux_driver:LinuxDriver().input_tty": DATA,
    },
    "plugins/ansible": {
        "ansible._internal._templating._jinja_common:UndefinedMarker.__slots__": DATA,
        "ansible.constants:DEFAULT_LOCAL_TMP": DATA,
        "ansible.errors:AnsibleActionFail().result": DATA,
        "ansible.executor.task_result:CallbackTaskResult._result": DATA,
        "ansible.executor.task_result:CallbackTaskResult._task_fields": DATA,
        "ansible.inventory.data:InventoryData().current_source": DATA,
        "ansible.inventory.data:InventoryData().processed_sources": DATA,
        "ansible.inventory.group:Group().child_groups": DATA,
        "ansible.inventory.group:Group().depth": DATA,
        "ansible.inventory.group:Group().hosts": DATA,
        "ansible.inventory.group:Group().parent_groups": DATA,
        "ansible.inventory.host:Host().groups": DATA,
        "ansible.inventory.host:Host().implicit": DATA,
        "ansible.inventory.manager:InventoryManager()._inventory": DATA,
        "ansible.module_utils._internal._ansiballz._loader": DATA,
        "ansible.module_utils._internal._json._profiles._module_legacy_c2m": DATA,
        "ansible.module_utils._internal._json._profiles._module_legacy_m2c": DATA,
        "ansible.module_utils._internal._messages:ErrorSummary": "(*, event)",
        "ansible.module_utils._internal._messages:Event.msg": DATA,
        "ansible.module_utils._internal._messages:WarningSummary": "(*, event)",
        "ansible.module_utils.basic:_ANSIBLE_ARGS": DATA,
        "ansible.module_utils.basic:_ANSIBLE_PROFILE": DATA,
        "ansible.module_utils.basic:AnsibleModule.run_command": (
            "(self, args, check_rc=, close_fds=, executable=, data=, binary_data=, path_prefix=, cwd=, "
            "use_unsafe_shell=, prompt_regex=, environ_update=, umask=, encoding=, errors=, expand_user_and_vars=, "
            "pass_fds=, before_communicate_callback=, ignore_invalid_cwd=, handle_exceptions=)"
        ),
        "ansible.module_utils.common.parameters:PASS_VARS": DATA,
        "ansible.module_utils.common.respawn:respawn_module": "(interpreter_path)",
        "ansible.parsing.dataloader:DataLoader()._FILE_CACHE": DATA,
        "ansible.parsing.vault:EncryptedString": "(*, ciphertext)",
        "ansible.parsing.vault:VaultHelper.get_ciphertext": "(value, *, with_tags)",
        "ansible.parsing.vault:VaultLib.decrypt_and_get_vault_id": "(self, vaulttext)",
        "ansible.parsing.vault:VaultSecretsContext": "(secrets)",
        "ansible.parsing.vault:VaultSecretsContext.initialize": "(value)",
        "ansible.playbook.block:Block()._play": DATA,
        "ansible.playbook.play:Play()._action_groups": DATA,
        "ansible.playbook.task:Task.fattributes": DATA,
        "ansible.playbook.task:Task()._parent": DATA,
        "ansible.plugins.action:ActionBase._execute_module": (
            "(self, module_name=, module_args=, tmp=, task_vars=, persist_files=, delete_remote_tmp=, wrap_async=, "
            "ignore_unknown_opts=)"
        ),
        "ansible.plugins.action:ActionBase()._connection": DATA,
        "ansible.plugins.action:ActionBase()._task": DATA,
        "ansible.plugins.become:BecomeBase.check_missing_password": "(self, b_output)",
        "ansible.plugins.become:BecomeBase.check_password_prompt": "(self, b_output)",
        "ansible.plugins.become:BecomeBase.check_success": "(self, b_output)",
        "ansible.plugins.callback:CallbackBase._init_callback_methods": "(self)",
        "ansible.plugins.callback:CallbackBase()._current_task_result": DATA,
        "ansible.plugins.callback:CallbackBase._implemented_callback_methods": DATA,
        "ansible.plugins.connection:ConnectionBase._connect": "(self)",
        "ansible.plugins.connection:ConnectionBase.connection_lock": "(self)",
        "ansible.plugins.connection:ConnectionBase.connection_unlock": "(self)",
        "ansible.plugins.connection:ConnectionBase.is_pipelining_enabled": "(self, wrap_async=)",
        "ansible.plugins.connection.local:Connection()._load_name": DATA,
        "ansible.plugins.connection.local:Connection()._play_context": DATA,
        "ansible.plugins.connection.local:Connection()._shell": DATA,
        "ansible.plugins.connection.local:Connection()._socket_path": DATA,
        "ansible.plugins.inventory:load_extra_vars": "(loader)",
        "ansible.plugins.loader:add_all_plugin_dirs": "(path)",
        "ansible.plugins.loader:init_plugin_loader": "(prefix_collections_path=)",
        "ansible.utils.collection_loader:AnsibleCollectionConfig.playbook_paths": DATA,
        "ansible.utils.color:ANSIBLE_COLOR": DATA,
        "ansible.utils.display:Display.display": (
            "(self, msg, color=, stderr=, screen_only=, log_only=, newline=, caplevel=)"
        ),
        "ansible.utils.display:Display.prompt_until": (
            "(self, msg, private=, seconds=, interrupt_input=, complete_input=)"
        ),
        "ansible.utils.jsonrpc:JsonRpcServer._objects": DATA,
        "jinja2:Undefined._undefined_message": DATA,
        "jinja2.filters:sync_do_map.jinja_pass_arg": DATA,
        "threading:_shutdown": "()",
    },
}


def test_the_private_parts_are_as_we_use_them(tmp_path):
    # In a process of its own, since importing ansible-core changes the importer.
    env = clean_environment(tmp_path, PYTHONPATH=str(ROOT / "tests"))
    done = subprocess.run([sys.executable, "-P", __file__], env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == PARTS


def test_each_listed_part_is_still_used():
    for directory, parts in PARTS.items():
        source = "".join(path.read_text() for path in (ROOT / directory).rglob("*.py"))
        unused = [part for part in parts if part.replace(":", ".").rpartition(".")[2] not in source]
        assert not unused, f"{directory} no longer uses these"


def instance_of(kind):
    if kind.__name__ == "ActionBase":
        concrete = type("Action", (kind,), {"run": None})
        return concrete("task", "connection", "play context", "loader", "templar", "plugin loaders")
    if kind.__name__ == "Connection":
        loader = pkgutil.resolve_name("ansible.plugins.loader:connection_loader")
        return loader.get("local", SimpleNamespace(shell="sh", executable="/bin/sh"))
    if kind.__name__ in ("Group", "Host"):
        return kind("name")
    if kind.__name__ == "InventoryManager":
        return kind("loader", parse=False)
    if kind.__name__ == "Lexer":
        return kind(pkgutil.resolve_name("jinja2:Environment")())
    if kind.__name__ == "LinuxDriver":
        return kind(pkgutil.resolve_name("textual.app:App")())
    if kind.__name__ == "Template":
        return kind("")
    return kind()


def find(part):
    path, _, attributes = part.partition("().")
    value = pkgutil.resolve_name(path)
    if attributes:
        value = instance_of(value)
        for name in attributes.split("."):
            value = value[name] if isinstance(value, dict) else getattr(value, name)
    return value


def describe(part):
    """A function's parameters, with `=` after each that has a default."""
    try:
        value = find(part)
    except (AttributeError, ImportError, KeyError) as error:
        return f"gone: {error!r}"
    if not inspect.isroutine(value) and not inspect.isclass(value):
        return DATA
    parameters = []
    for parameter in inspect.signature(value).parameters.values():
        default = parameter.empty if parameter.default is parameter.empty else ...
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters)).replace("Ellipsis", "")


async def describe_all():
    """Textual's driver needs a running event loop."""
    pkgutil.resolve_name("ansible.plugins.loader:init_plugin_loader")()
    return {directory: {part: describe(part) for part in parts} for directory, parts in PARTS.items()}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(describe_all())))
