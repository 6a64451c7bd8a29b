"""`--version`."""

from __future__ import annotations

import os
import platform
import shutil
import sys
from importlib import metadata

from ...core.plugin_loader.search import core_folder
from ...core.settings.load import load_settings
from ...core.variables.manager import ANSIBLE_VERSION


def describe_version() -> str:
    settings = load_settings()
    facts = {
        "ansible-core": _ansible_core(),
        "config file": settings.config_file,
        "module search path": os.pathsep.join(settings.plugin_paths["module"]),
        "collection search path": os.pathsep.join(settings.collections_paths),
        "python version": f"{platform.python_version()} ({sys.executable})",
        "jinja version": metadata.version("jinja2"),
    }
    lines = [f"callboard {metadata.version('callboard')}"]
    lines += [f"  {name} = {value}" for name, value in facts.items()]
    return "\n".join(lines)


def describe_as_ansible(program: str) -> str:
    """Packer, Vagrant and Molecule read these lines, and choose what to write by the version."""
    settings = load_settings()
    facts = {
        "config file": settings.config_file,
        "configured module search path": list(settings.plugin_paths["module"]),
        "ansible python module location": core_folder(),
        "ansible collection location": os.pathsep.join(settings.collections_paths),
        "executable location": shutil.which(program),
        "python version": f"{sys.version} ({sys.executable})",
        "jinja version": metadata.version("jinja2"),
        "callboard version": metadata.version("callboard"),
    }
    lines = [f"{program} [core {ANSIBLE_VERSION['full']}]"]
    lines += [f"  {name} = {value}" for name, value in facts.items()]
    return "\n".join(lines)


def _ansible_core() -> str:
    try:
        found = metadata.distribution("ansible-core")
    except metadata.PackageNotFoundError:
        return "not found, so only callboard's own modules work; the extra callboard[ansible] brings it"
    return f"{found.version} ({found.locate_file('ansible')})"
