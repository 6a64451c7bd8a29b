"""Runs a Python module as the main program of this process.

It is called in a fork of the agent. It is also a script, for a module that needs an interpreter of its own,
so it makes no relative import.
"""

from __future__ import annotations

import functools
import importlib
import io
import itertools
import json
import os
import re
import runpy
import subprocess
import sys
import time
import traceback
from contextlib import redirect_stdout
from types import SimpleNamespace
from typing import Any, Callable, NoReturn


def launch(request: dict[str, Any]) -> None:
    """`request` has the module's name, its arguments, the library's directory and the pipes for what is sent live."""
    reporter = _Reporter(request["pipes"])
    try:
        _prepare(request, reporter)
        names = {"_module_fqn": request["module"], "_modlib_path": request["root"]}
        if request.get("respawned"):
            names["_respawned"] = True
        runpy.run_module(request["module"], names, "__main__", alter_sys=True)
        raise RuntimeError("The module ended without calling exit_json or fail_json.")
    except Exception as error:
        message = "Task failed: Module failed: " + ": ".join(_causes(error))
        trace = traceback.format_exc() if "error" in request["internal"]["tracebacks_for"] else None
        print("\n" + json.dumps({"failed": True, "msg": message, "exception": trace}))
        sys.exit(1)
    finally:
        reporter.report_secrets()
        reporter.modules.clear()  # so that what they hold is finalised


def _causes(error: BaseException) -> list[str]:
    parts: list[str] = []
    cause: BaseException | None = error
    while cause is not None and len(parts) < 10:
        text = str(cause).strip() or type(cause).__name__
        if not parts:
            parts.append(text)
        elif not parts[-1].endswith(text):
            parts[-1] = parts[-1].rstrip(". ")
            parts.append(text)
        cause = cause.__cause__
    return parts


def _prepare(request: dict[str, Any], reporter: _Reporter) -> None:
    basic = _import_basic(request["internal"]["version"])
    from ansible.module_utils.common.parameters import PASS_VARS

    # A module fails on an internal argument that its version of ansible-core does not know.
    internal = {"_ansible_" + name: value for name, value in request["internal"].items() if name in PASS_VARS}
    basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": {**request["args"], **internal}}).encode()
    basic._ANSIBLE_PROFILE = "legacy"
    reporter.watch(basic.AnsibleModule, request["live"])
    vars(basic)["subprocess"] = SimpleNamespace(**{**vars(subprocess), "Popen": _start_command})
    if "ssl" in sys.modules:
        _load_certificates_late(sys.modules["ssl"].SSLContext)
    if request["module"] == "ansible.modules.package_facts":
        importlib.import_module("callboard_apt_lists").narrow_to_installed()
    if request["module"] == "ansible.modules.setup":
        _poll_mounts_sooner()
    if request["module"] == "ansible.modules.apt":
        _ask_first(basic.AnsibleModule, importlib.import_module("callboard_apt_check").nothing_to_do)
    if request["may_respawn"] and not request.get("respawned"):
        from ansible.module_utils.common import respawn

        respawn.respawn_module = lambda interpreter_path: _respawn(interpreter_path, request)


def _start_command(*args: Any, **options: Any) -> Any:
    """`run_command` always passes a function that would set a umask. Without one, Python need not copy our memory."""
    if function := options.get("preexec_fn"):
        values = [cell.cell_contents for cell in function.__closure__ or ()]
        if function.__code__.co_names == ("os", "umask") and values == [None]:
            del options["preexec_fn"]
    return subprocess.Popen(*args, **options)


def _load_certificates_late(context_class: Any) -> None:
    """Reading the system's authorities is most of the time of a request, and Ansible does so for any URL."""
    load = context_class.set_default_verify_paths

    def after_loading(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(context: Any, *args: Any, **options: Any) -> Any:
            if vars(context).get("_must_load"):
                load(context)
                context._must_load = False
            return method(context, *args, **options)

        return call

    def put_off(context: Any) -> None:
        context._must_load = True

    context_class.set_default_verify_paths = put_off
    for name in ("_wrap_socket", "_wrap_bio", "get_ca_certs", "cert_store_stats"):
        setattr(context_class, name, after_loading(getattr(context_class, name)))


def _poll_mounts_sooner() -> None:
    """The threads that look at mounts are done in a moment, and Linux's collector naps for 0.1 s between its looks."""
    collector = importlib.import_module("ansible.module_utils.facts.hardware.linux")
    naps = (0.001 * count for count in itertools.count(1))
    clock = {**vars(time), "sleep": lambda seconds: time.sleep(min(seconds, next(naps)))}
    vars(collector)["time"] = SimpleNamespace(**clock)


def _ask_first(module_class: Any, nothing_to_do: Callable[[Any], dict[str, Any] | None]) -> None:
    """As soon as the module has its arguments."""
    initialise = module_class.__init__

    def asking_init(module: Any, *args: Any, **options: Any) -> None:
        initialise(module, *args, **options)
        if result := nothing_to_do(module):
            module.exit_json(**result)

    module_class.__init__ = asking_init


def _import_basic(core_version: str) -> Any:
    """An ansible-core that is too new for this Python prints a result and exits, or has syntax that is unknown here."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            return importlib.import_module("ansible.module_utils.basic")
    except SystemExit:
        oldest = re.search(r"\b(3\.\d+)", printed.getvalue())
    except SyntaxError:  # the controller's Python has parsed the same files
        oldest = None
    ours = ".".join(map(str, sys.version_info[:2]))
    needed = f"Python {oldest[1]} or newer" if oldest else "a newer Python"
    message = (
        f"ansible-core {core_version} is too new for this host: its modules need {needed}, and {sys.executable} is "
        f"Python {ours}. Set ansible_python_interpreter to a newer one, or install an older ansible-core beside "
        "callboard (2.19 runs on Python 3.8)."
    )
    print(json.dumps({"failed": True, "msg": message}))
    sys.exit(1)


def _respawn(interpreter: str, request: dict[str, Any]) -> NoReturn:
    """Start again under another Python through this file, which keeps the output live."""
    command = [interpreter, os.path.join(request["root"], "callboard_launch.py")]
    data = json.dumps({**request, "respawned": True}).encode()
    sys.exit(subprocess.run(command, input=data, pass_fds=list(request["pipes"].values())).returncode)


class _Reporter:
    """Sends the module's no_log values, and a copy of what its commands print, to the supervisor."""

    def __init__(self, pipes: dict[str, int]) -> None:
        self._pipes = pipes
        self.modules: list[Any] = []
        self._reported: set[str] = set()
        for descriptor in pipes.values():
            os.set_inheritable(descriptor, False)

    def watch(self, module_class: Any, live: bool) -> None:
        initialise = module_class.__init__
        run_command = module_class.run_command

        def remembering_init(module: Any, *args: Any, **options: Any) -> None:
            self.modules.append(module)
            initialise(module, *args, **options)

        def teeing_run_command(module: Any, *args: Any, **options: Any) -> Any:
            self.report_secrets()
            options["before_communicate_callback"] = self._tee_after(options.get("before_communicate_callback"))
            return run_command(module, *args, **options)

        # Some modules read the signatures, to learn what their version of ansible-core offers.
        vars(remembering_init)["__wrapped__"] = initialise
        vars(teeing_run_command)["__wrapped__"] = run_command
        module_class.__init__ = remembering_init
        if live:
            module_class.run_command = teeing_run_command

    def report_secrets(self) -> None:
        values: set[str] = set()
        for module in self.modules:
            values.update(value for value in getattr(module, "no_log_values", ()) if isinstance(value, str))
        if new := values - self._reported:
            self._reported |= new
            self._write("secrets", json.dumps(sorted(new)).encode() + b"\n")

    def _tee_after(self, callback: Callable[[Any], None] | None) -> Callable[[Any], None]:
        def tee(process: Any) -> None:
            if callback:
                callback(process)
            process.stdout = _Tee(process.stdout, lambda data: self._write("live_stdout", data))
            process.stderr = _Tee(process.stderr, lambda data: self._write("live_stderr", data))

        return tee

    def _write(self, pipe: str, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(self._pipes[pipe], data) :]
        except OSError:
            pass  # a module that made itself a daemon has nobody left to tell


class _Tee:
    def __init__(self, pipe: Any, copy: Callable[[bytes], None]) -> None:
        self._pipe = pipe
        self._copy = copy

    def read(self, size: int = -1) -> Any:
        if data := self._pipe.read(size):
            self._copy(data)
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pipe, name)


if __name__ == "__main__":
    launch(json.loads(sys.stdin.buffer.read()))
