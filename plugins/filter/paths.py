"""Filters over file names. Those that read the disk read the controller's."""

from __future__ import annotations

import glob
import ntpath
import os
from typing import Any

from ...core.errors import TemplateError
from ...core.values.convert import type_name

basename = os.path.basename
dirname = os.path.dirname
expanduser = os.path.expanduser
expandvars = os.path.expandvars
normpath = os.path.normpath
realpath = os.path.realpath
relpath = os.path.relpath
splitext = os.path.splitext
win_basename = ntpath.basename
win_dirname = ntpath.dirname
win_splitdrive = ntpath.splitdrive


def commonpath(paths: Any) -> str:
    if not isinstance(paths, list | tuple):
        raise TemplateError(f"|commonpath expects a list of paths, not a value of type '{type_name(paths)}'.")
    return str(os.path.commonpath(list(paths)))


def fileglob(pathname: str) -> list[str]:
    return list(filter(os.path.isfile, glob.glob(pathname)))


def path_join(paths: Any) -> str:
    if isinstance(paths, str):
        return paths
    if not isinstance(paths, list | tuple):
        raise TemplateError(f"It expects string or sequence of paths, not a value of type '{type_name(paths)}'.")
    return str(os.path.join(*paths))
