"""The native modules that work on files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..options.common import OFF, ON, TEXT
from ..options.spec import Parameter, Spec
from .native import NativeModule


def mode(value: object) -> int | str:
    """As a type: a number stays one, since 0644 in YAML is not the same mode as the text "420"."""
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise TypeError("write it like '0644' or 'u=rw,go=r'")
    return int(value) if isinstance(value, int) else str(value)


_MODE = Parameter(mode)

FILE_OPTIONS = {
    "mode": _MODE,
    "owner": TEXT,
    "group": TEXT,
    "unsafe_writes": Parameter("bool"),  # unset, the host's ANSIBLE_UNSAFE_WRITES decides
    "attributes": Parameter(aliases=("attr",), native=False),
    **dict.fromkeys(("seuser", "serole", "setype", "selevel"), Parameter(native=False)),
}

_PATH = Parameter(required=True, aliases=("dest", "name"))
_TIME_FORMAT = Parameter(default="%Y%m%d%H%M.%S")

FILE = NativeModule(
    "file",
    "file:run",
    Spec(
        {
            "path": _PATH,
            "state": Parameter(choices=("absent", "directory", "file", "hard", "link", "touch")),
            "src": TEXT,
            "recurse": OFF,
            "force": OFF,
            "follow": ON,
            "access_time": TEXT,
            "access_time_format": _TIME_FORMAT,
            "modification_time": TEXT,
            "modification_time_format": _TIME_FORMAT,
            "_original_basename": TEXT,
            "_diff_peek": Parameter(native=False),
            **FILE_OPTIONS,
        },
    ),
)

STAT = NativeModule(
    "stat",
    "stat:run",
    Spec(
        {
            "path": _PATH,
            "follow": OFF,
            "get_checksum": ON,
            "get_mime": Parameter("bool", default=True, aliases=("mime", "mime_type", "mime-type")),
            "get_attributes": Parameter("bool", default=True, aliases=("attr", "attributes")),
            "checksum_algorithm": Parameter(
                default="sha1",
                aliases=("checksum", "checksum_algo"),
                choices=("md5", "sha1", "sha224", "sha256", "sha384", "sha512"),
            ),
        },
    ),
)

LINEINFILE = NativeModule(
    "lineinfile",
    "lineinfile:run",
    Spec(
        {
            "path": Parameter(required=True, aliases=("dest", "destfile", "name")),
            "state": Parameter(default="present", choices=("absent", "present")),
            "line": Parameter(aliases=("value",)),
            "regexp": Parameter(aliases=("regex",)),
            **dict.fromkeys(("search_string", "insertafter", "insertbefore", "validate"), TEXT),
            **dict.fromkeys(("backrefs", "create", "backup", "firstmatch"), OFF),
            **FILE_OPTIONS,
        },
        exclusive=(("insertbefore", "insertafter"), ("regexp", "search_string"), ("backrefs", "search_string")),
    ),
    # An empty pattern is nearly always a mistake, and gets Ansible's own warning.
    prefers_real=lambda args: any(args.get(name) == "" for name in ("regexp", "regex", "search_string")),
)

# The module's source is on the host. The action of the same name brings one from the controller.
COPY = NativeModule(
    "copy",
    "copy:run",
    Spec(
        {
            "src": Parameter(required=True),
            "dest": Parameter(required=True),
            **dict.fromkeys(("_original_basename", "content", "validate", "checksum"), TEXT),
            **dict.fromkeys(("backup", "follow", "remote_src"), OFF),
            "force": ON,
            "directory_mode": _MODE,
            "local_follow": Parameter("bool"),
            **FILE_OPTIONS,
        },
    ),
)

SLURP = NativeModule("slurp", "transfer:slurp", Spec({"src": Parameter(required=True, aliases=("path",))}))


def file_options(args: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an action's arguments that the `file` module takes too."""
    return {name: value for name, value in args.items() if name in FILE_OPTIONS or name == "attr"}
