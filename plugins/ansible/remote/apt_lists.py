"""Spares `package_facts` the indexing of every package that apt could install, which is nearly all of its time.

It reports installed packages only, and reads the lists just for their origins. So apt is shown a private copy of
the lists without the other packages; the module and apt do the rest, and give the same answer.
"""

from __future__ import annotations

import atexit
import importlib
import os
import re
import shutil
import tempfile
from typing import Any

_PACKAGE_LIST = re.compile(r"(.+_Packages)(\.(lz4|gz|xz|zst|bz2|lzma))?")


def narrow_to_installed() -> None:
    """On any trouble apt keeps its own lists, and the module is only slower."""
    try:
        importlib.import_module("apt")  # reads apt's configuration
        apt_pkg = importlib.import_module("apt_pkg")
        folder = tempfile.mkdtemp(prefix="callboard-apt-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        _copy_lists(apt_pkg, folder)
    except (ImportError, OSError, SystemError, ValueError):  # apt_pkg.Error is a SystemError
        return
    # An index of the narrowed lists must never be saved as the system's.
    apt_pkg.config.set("Dir::Cache::pkgcache", "")
    apt_pkg.config.set("Dir::Cache::srcpkgcache", "")
    apt_pkg.config.set("Dir::State::lists", folder)
    _remember_indexes(apt_pkg)


def _remember_indexes(apt_pkg: Any) -> None:
    """Each package's origin is looked up among all sources, though there are only a few lists."""
    find_index = apt_pkg.SourceList.find_index
    found: dict[tuple[Any, int], Any] = {}

    def find_once(sources: Any, file: Any) -> Any:
        if (sources, file.id) not in found:
            found[sources, file.id] = find_index(sources, file)
        return found[sources, file.id]

    apt_pkg.SourceList = type("SourceList", (apt_pkg.SourceList,), {"find_index": find_once})


def _copy_lists(apt_pkg: Any, folder: str) -> None:
    with apt_pkg.TagFile(apt_pkg.config.find_file("Dir::State::status")) as status:
        installed = {section.get("Package") for section in status}
    lists = apt_pkg.config.find_dir("Dir::State::lists")
    for name in os.listdir(lists):
        source = os.path.join(lists, name)
        if name.endswith(("Release", "Release.gpg")):
            os.symlink(source, os.path.join(folder, name))
        elif match := _PACKAGE_LIST.fullmatch(name):
            with apt_pkg.TagFile(source) as entries, open(os.path.join(folder, match[1]), "xb") as copy:
                while entries.step():
                    if entries.section.get("Package") in installed:
                        copy.write(str(entries.section).strip("\n").encode() + b"\n\n")
