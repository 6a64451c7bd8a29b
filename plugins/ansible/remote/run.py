"""The agent's functions that run a module: one for Python modules, and one for programs in any language."""

from __future__ import annotations

import json
import os
import resource
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

from . import library
from .interpreter import command_for, needs_new_python
from .launch import launch
from .supervise import supervise

if TYPE_CHECKING:
    from ....core.agent.remote.call import Call
    from ....core.agent.remote.locales import coerced
else:
    from callboard_agent.locales import coerced

_JSON_ARGS_MARK = b"<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"


def warm(call: Call) -> None:
    """Named here, so that the agent imports this file once, and not each fork that is called through another."""
    library.warm(call)


def python_module(call: Call) -> dict[str, Any]:
    args = call.args
    root = library.unpack(call)
    environment = {**call.environment(), **args["environment"]}
    request = {key: args[key] for key in ("module", "args", "internal", "live", "may_respawn")}
    request["root"] = root

    def in_this_python(pipes: dict[str, int]) -> None:
        _limit_open_files(args["open_files"])
        library.use(root)
        sys.dont_write_bytecode = bool(environment.get("PYTHONDONTWRITEBYTECODE"))
        launch({**request, "pipes": pipes})

    def in_new_python(pipes: dict[str, int]) -> None:
        _limit_open_files(args["open_files"])
        for descriptor in pipes.values():
            os.set_inheritable(descriptor, True)
        _feed_stdin(json.dumps({**request, "pipes": pipes}).encode())
        _execute([*command_for(args), os.path.join(root, "callboard_launch.py")])

    if needs_new_python(args, environment):
        return supervise(call, environment, in_new_python)
    return supervise(call, coerced(environment), in_this_python)


def _limit_open_files(soft: int) -> None:
    if not soft:
        return
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError):  # macOS refuses some values below the hard limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft if hard < 0 else min(soft, hard), hard))


def _feed_stdin(data: bytes) -> None:
    """Arguments may hold secrets, so they pass through a pipe and never touch the disk."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(data)
        finally:
            os._exit(0)
    os.dup2(reading, 0)


def _execute(command: list[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and len(command) > 1:
            failure = {"msg": f"The host has no {command[0]!r} to run this module with.", "rc": 127}
        else:
            failure = {"msg": f"Cannot run {command[0]}: {error}", "rc": 126}
        print(json.dumps({"failed": True, **failure}))
        sys.exit(127)


def program_module(call: Call) -> dict[str, Any]:
    """A binary or a script. It gets its arguments in a file, or in place of a mark in its own text."""
    args = call.args
    folder = os.path.join(call.temp_dir(), f"program-{os.getpid()}")
    os.makedirs(folder, 0o700)
    try:
        internal = {"_ansible_" + name: value for name, value in dict(args["internal"], tmpdir=folder).items()}
        command = [*command_for(args), *_write_program(call, folder, {**args["args"], **internal})]
        return supervise(call, {**call.environment(), **args["environment"]}, lambda pipes: _execute(command))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _write_program(call: Call, folder: str, arguments: dict[str, Any]) -> list[str]:
    style = call.args["style"]
    program = call.bundle(call.args["program"])
    if style == "key_value":
        text = "".join(f"{key}={shlex.quote(str(value))} " for key, value in arguments.items())
    else:
        text = json.dumps(arguments)
    data = text.encode(errors="surrogateescape")
    name = "AnsiballZ_" + call.args["file_name"]
    files = {name: program, "args": data}
    if style == "json_inline":
        files = {name: program.replace(_JSON_ARGS_MARK, data)}
    for name, content in files.items():
        with open(os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
            file.write(content)
    return [os.path.join(folder, name) for name in files]
