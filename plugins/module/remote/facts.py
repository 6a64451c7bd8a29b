"""The commonest facts, for a controller without ansible-core. Each group is a name for `gather_subset`."""

from __future__ import annotations

import configparser
import contextlib
import fnmatch
import json
import os
import platform
import pwd
import shlex
import socket
import sys
import time

from . import clock
from .command import execute
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# By the ID in os-release: Ansible's name for the distribution, and its family.
_DISTRIBUTIONS = {
    "almalinux": ("AlmaLinux", "RedHat"),
    "alpine": ("Alpine", "Alpine"),
    "amzn": ("Amazon", "RedHat"),
    "arch": ("Archlinux", "Archlinux"),
    "centos": ("CentOS", "RedHat"),
    "debian": ("Debian", "Debian"),
    "fedora": ("Fedora", "RedHat"),
    "gentoo": ("Gentoo", "Gentoo"),
    "linuxmint": ("Linux Mint", "Debian"),
    "ol": ("OracleLinux", "RedHat"),
    "opensuse-leap": ("openSUSE Leap", "Suse"),
    "opensuse-tumbleweed": ("openSUSE Tumbleweed", "Suse"),
    "raspbian": ("Debian", "Debian"),
    "rhel": ("RedHat", "RedHat"),
    "rocky": ("Rocky", "RedHat"),
    "sles": ("SLES", "Suse"),
    "ubuntu": ("Ubuntu", "Debian"),
}
_PACKAGE_MANAGERS = {
    "apt-get": "apt",
    "dnf5": "dnf5",
    "dnf": "dnf",
    "zypper": "zypper",
    "pacman": "pacman",
    "apk": "apk",
}
_CLOCK_FIELDS = {
    "year": "%Y",
    "month": "%m",
    "day": "%d",
    "hour": "%H",
    "minute": "%M",
    "second": "%S",
    "tz_offset": "%z",
    "date": "%Y-%m-%d",
    "time": "%H:%M:%S",
    "weekday": "%A",
    "weekday_number": "%w",
    "weeknumber": "%W",
    "tz": "%Z",
    "iso8601_basic_short": "%Y%m%dT%H%M%S",
}


def run(task: Task) -> Result:
    facts: Result = {}
    for name in _chosen_groups(task):
        facts.update(("ansible_" + key, value) for key, value in _GROUPS[name](task).items())
    facts.update(gather_subset=task.args["gather_subset"], module_setup=True)
    patterns = [pattern for pattern in task.args["filter"] if pattern]
    if patterns:
        patterns += ["ansible_" + pattern for pattern in patterns]
        facts = {key: value for key, value in facts.items() if any(fnmatch.fnmatch(key, each) for each in patterns)}
    return {"changed": False, "ansible_facts": facts}


def _chosen_groups(task: Task) -> list[str]:
    words = [word.strip() for word in task.args["gather_subset"]]
    absent = [word for word in words if word not in (*_GROUPS, "all", "min") and not word.startswith("!")]
    if absent:
        task.warnings.append(f"These facts were not gathered, since they need ansible-core: {', '.join(absent)}")
    return [name for name in _GROUPS if name in words or ("!min" not in words and "!" + name not in words)]


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def _platform(task: Task) -> Result:
    system = os.uname()
    fqdn = socket.getfqdn()
    return {
        "system": system.sysname,
        "kernel": system.release,
        "kernel_version": system.version,
        "machine": system.machine,
        "architecture": "i386" if system.machine in ("i486", "i586", "i686") else system.machine,
        "nodename": system.nodename,
        "hostname": system.nodename.partition(".")[0],
        "fqdn": fqdn,
        "domain": fqdn.partition(".")[2],
        "python_version": platform.python_version(),
    }


def _distribution(task: Task) -> Result:
    release = {}
    for line in (_text_of("/etc/os-release") or _text_of("/usr/lib/os-release")).splitlines():
        key, _, value = line.partition("=")
        with contextlib.suppress(ValueError):
            release[key] = " ".join(shlex.split(value))
    system = os.uname()
    name = release.get("ID", "").capitalize() or {"Darwin": "MacOSX"}.get(system.sysname, system.sysname)
    relatives = [_DISTRIBUTIONS[each][1] for each in release.get("ID_LIKE", "").split() if each in _DISTRIBUTIONS]
    family = name if release else system.sysname
    if relatives:
        family = relatives[0]
    name, family = _DISTRIBUTIONS.get(release.get("ID", ""), (name, family))
    version = release.get("VERSION_ID", "NA")
    if not release:
        version = platform.mac_ver()[0] or system.release.partition("-")[0]
    if name == "Debian" and _text_of("/etc/debian_version").startswith(version + "."):
        version = _text_of("/etc/debian_version")
    codename = release.get("VERSION_CODENAME") or release.get("VERSION", "").partition("(")[2].rstrip(")")
    return {
        "distribution": name,
        "distribution_version": version,
        "distribution_major_version": version.partition(".")[0],
        "distribution_release": codename or ("NA" if release else system.release),
        "os_family": family,
    }


def _user(task: Task) -> Result:
    facts: Result = {"real_user_id": os.getuid(), "effective_user_id": os.geteuid()}
    facts.update(real_group_id=os.getgid(), effective_group_id=os.getegid())
    with contextlib.suppress(KeyError):
        entry = pwd.getpwuid(os.getuid())
        facts.update(user_id=entry.pw_name, user_uid=entry.pw_uid, user_gid=entry.pw_gid)
        facts.update(user_gecos=entry.pw_gecos, user_dir=entry.pw_dir, user_shell=entry.pw_shell)
    return facts


def _date_time(task: Task) -> Result:
    seconds, micro = divmod(time.time_ns() // 1000, 1_000_000)
    [local] = clock.local_times(task, seconds)
    utc = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    fields = {name: time.strftime(form, local) for name, form in _CLOCK_FIELDS.items()}
    fields.update(epoch=str(seconds), epoch_int=str(seconds), tz_dst=clock.summer_zone_name(task))
    fields.update(iso8601=f"{utc}Z", iso8601_micro=f"{utc}.{micro:06}Z")
    return {"date_time": dict(fields, iso8601_basic=f"{fields['iso8601_basic_short']}{micro:06}")}


def _python(task: Task) -> Result:
    version = dict(zip(("major", "minor", "micro", "releaselevel", "serial"), sys.version_info))
    details = {"version": version, "version_info": list(sys.version_info), "executable": sys.executable}
    return {"python": dict(details, type=sys.implementation.name)}


def _package_manager(task: Task) -> Result:
    return {"pkg_mgr": next((name for program, name in _PACKAGE_MANAGERS.items() if task.which(program)), "unknown")}


def _service_manager(task: Task) -> Result:
    if os.path.exists("/run/systemd/system"):
        return {"service_mgr": "systemd"}
    if os.path.exists("/sbin/openrc"):
        return {"service_mgr": "openrc"}
    return {"service_mgr": "sysvinit" if os.path.exists("/etc/init.d") else "service"}


def _local(task: Task) -> Result:
    directory = task.path("fact_path")
    names = sorted(os.listdir(directory)) if directory and os.path.isdir(directory) else []
    facts = {}
    for name in names:
        if name.endswith(".fact"):
            facts[name[: -len(".fact")]] = _local_fact(task, os.path.join(directory, name))
    return {"local": facts}


def _local_fact(task: Task, path: str) -> Any:
    try:
        text = _text_of(path)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            finished = execute(task, [path], live=False)
            if finished.rc:
                raise Failure(f"it ended with status {finished.rc}")
            text = finished.stdout.decode(errors="replace")
        with contextlib.suppress(ValueError):
            return json.loads(text)
        parser = configparser.ConfigParser()
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser.sections()}
    except (Failure, configparser.Error) as error:
        task.warnings.append(f"Could not load the facts in {path}: {error}")
        return task.warnings[-1]


_GROUPS: dict[str, Callable[[Task], Result]] = {
    "platform": _platform,
    "distribution": _distribution,
    "user": _user,
    "env": lambda task: {"env": task.environment},
    "date_time": _date_time,
    "python": _python,
    "pkg_mgr": _package_manager,
    "service_mgr": _service_manager,
    "local": _local,
}
