"""Answers for the `apt` module where dpkg's own records show that there is nothing to do.

The module would first index every package that apt could install, which is nearly all of its time. It has read and
checked its arguments by now, and on any doubt it goes on as usual.
"""

from __future__ import annotations

import os
import re
import sys
import time
from typing import Any

_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9]")
_UNDERSTOOD = {"package", "state", "update_cache", "cache_valid_time"}
# These matter only once something is installed, removed or fetched.
_UNDERSTOOD |= {"install_recommends", "force_apt_get", "dpkg_options", "lock_timeout", "purge"}
_UNDERSTOOD |= {"update_cache_retries", "update_cache_retry_max_delay"}
_LAST_UPDATE = ("/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists")
_MARGIN_SECONDS = 10


def nothing_to_do(module: Any) -> dict[str, Any] | None:
    """The module's result, or None."""
    apt_pkg = sys.modules.get("apt_pkg")  # without it, the module starts another Python and comes here again
    options = module.params
    for name, spec in module.argument_spec.items():
        if name not in _UNDERSTOOD and options[name] != spec.get("default"):
            return None
    try:
        result = _answer(apt_pkg, options, module.check_mode) if apt_pkg else None
    except (OSError, SystemError, ValueError, KeyError):  # apt_pkg.Error is a SystemError
        return None
    if result:
        options["upgrade"] = None  # as the module's `invocation` has it
    return result


def _answer(apt_pkg: Any, options: dict[str, Any], check_mode: bool) -> dict[str, Any] | None:
    names = options["package"] or []
    updated = int(next((os.stat(path).st_mtime for path in _LAST_UPDATE if os.path.exists(path)), 0))
    if options["update_cache"] or options["cache_valid_time"]:
        if time.time() + _MARGIN_SECONDS > updated + options["cache_valid_time"]:
            return None
    elif not names:
        return None
    if options["state"] not in ("present", "absent") or not all(map(_PLAIN_NAME.fullmatch, names)):
        return None
    apt_pkg.SourceList().read_main_list()  # the module fails on a malformed source
    status = apt_pkg.config.find_file("Dir::State::status")
    if os.listdir(os.path.join(os.path.dirname(status), "updates")):  # dpkg is at work, or was interrupted
        return None
    records = _records(apt_pkg, status, names, ("Status", "Architecture"))
    if names and options["state"] == "absent":
        return None if records else {"changed": False}
    native = (apt_pkg.config.find("APT::Architecture"), "all")
    installed = [name for name, state, kind in records if state == "install ok installed" and kind in native]
    if len(installed) != len(records) or set(installed) != set(names):
        return None
    marks = apt_pkg.config.find_file("Dir::State::extended_states")
    # The module marks what came as a dependency as wanted, though it reports no change.
    may_mark = not check_mode and os.path.exists(marks)
    if may_mark and any(auto != "0" for _, auto in _records(apt_pkg, marks, names, ("Auto-Installed",))):
        return None
    return {"changed": False, "cache_updated": False, "cache_update_time": updated}


def _records(apt_pkg: Any, path: str, names: list[str], fields: tuple[str, ...]) -> list[tuple[str, ...]]:
    found = []
    with apt_pkg.TagFile(path) as file:
        while file.step():
            if (name := file.section.get("Package")) in names:
                found.append((name, *map(file.section.get, fields)))
    return found
