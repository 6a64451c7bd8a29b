"""Imports the modules that its arguments name, and prints as JSON what they asked of the host meanwhile."""

import contextlib
import importlib
import json
import os
import sys

SYSTEM_MODULES = ("posix", "pwd", "grp", "_socket", "_locale", "resource")
ASK_NOTHING = ("fspath", "urandom", "register_at_fork", "_create_environ", "_path_")
TAKE_A_PATH = ("stat", "lstat", "access", "readlink", "listdir", "scandir")

read = {"variables": set(), "paths": set(), "calls": set()}


def is_importer(frame):
    return frame.f_code.co_filename.startswith(("<frozen importlib", "<frozen zipimport"))


def note_path(path):
    if isinstance(path, str | os.PathLike) and not is_importer(sys._getframe(2)):
        read["paths"].add(os.fspath(path))


def noting_path(function):
    def call(path=".", *args, **options):
        note_path(path)
        return function(path, *args, **options)

    return call


def on_audit(event, args):
    if event == "open":
        note_path(args[0])


def on_call(frame, event, function):
    if event == "call" and frame.f_code.co_name == "__getitem__" and frame.f_locals.get("self") is os.environ:
        read["variables"].add(frame.f_locals["key"])
    elif event == "c_call" and getattr(function, "__module__", None) in SYSTEM_MODULES and not is_importer(frame):
        name = function.__name__
        if name not in TAKE_A_PATH and not name.startswith(ASK_NOTHING):
            read["calls"].add(name)


if __name__ == "__main__":
    for name in TAKE_A_PATH:
        setattr(os, name, noting_path(getattr(os, name)))
    sys.addaudithook(on_audit)
    sys.setprofile(on_call)
    for name in sys.argv[1:]:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    sys.setprofile(None)
    print(json.dumps(read, default=sorted))
