"""The directory of modules and module_utils on a host, and what the agent imports from it ahead of its forks.

The files are real, and not served by an import hook, because a module may start another Python that needs them.
"""

from __future__ import annotations

import gc
import importlib
import marshal
import os
import sys
import zlib
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ....core.agent.remote.call import Call

_PACKAGES = ("ansible", "ansible_collections")
_tried: set[str] = set()


def warm(call: Call) -> None:
    """Runs in the process that forks every module, so what it imports is there for all of them."""
    root = unpack(call)
    if call.args["library"] == "shared":
        use(root)
    wanted = [name for name in call.args["preload"] if name not in _tried]
    gc.disable()  # all that the imports make is kept
    for name in wanted:
        _tried.add(name)
        # The last part of a name may be a function, and a real fault shows again when the module imports it.
        with suppress(Exception, SystemExit):
            importlib.import_module(name)
    if wanted:
        gc.freeze()
    gc.enable()


def unpack(call: Call) -> str:
    root = os.path.join(call.temp_dir(), "modules-" + call.args["library"])
    for key in call.args["archives"]:
        # Marks are files, so that the archives are unpacked again if a task has emptied the temporary directory.
        mark = os.path.join(root, key)
        if not os.path.exists(mark):
            if data := call.bundle(key):  # bytecode comes empty if it is for another version of Python
                _write_files(root, marshal.loads(zlib.decompress(data)))
            _write_file(mark, b"")
    return root


def _write_files(root: str, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        path = os.path.join(root, name)
        if name.endswith(".pyc") and not data.startswith(MAGIC_NUMBER):
            continue
        # Archives overlap, and a running module may be reading the file.
        with suppress(FileExistsError):
            _write_file(path, data)


def _write_file(path: str, data: bytes) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), 0o700)
        descriptor = os.open(path, flags, 0o600)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    except OSError:
        os.unlink(path)
        raise
    finally:
        os.close(descriptor)


def use(root: str) -> None:
    """Import Ansible's packages from this directory and no other."""
    importlib.invalidate_caches()
    if sys.path[:1] == [root]:
        return
    for name in [name for name in sys.modules if name.partition(".")[0] in _PACKAGES]:
        del sys.modules[name]
    _tried.clear()
    sys.path[:] = [root, *(path for path in sys.path if os.path.isabs(path) and not _is_library(path))]


def _is_library(path: str) -> bool:
    return os.path.basename(path).startswith("modules-")
