"""The native modules that work on files."""

from __future__ import annotations

from .native import NativeModule
from .options import FILE_OPTIONS, OFF, ON, TEXT, Option, Options

_PATH = Option(required=True, aliases=("dest", "name"))
_TIME_FORMAT = Option(default="%Y%m%d%H%M.%S")

FILE = NativeModule(
    "file:run",
    Options(
        "file",
        {
            "path": _PATH,
            "state": Option(choices=("absent", "directory", "file", "hard", "link", "touch")),
            "src": TEXT,
            "recurse": OFF,
            "force": OFF,
            "follow": ON,
            "access_time": TEXT,
            "access_time_format": _TIME_FORMAT,
            "modification_time": TEXT,
            "modification_time_format": _TIME_FORMAT,
            "_original_basename": TEXT,
            "_diff_peek": Option(native=False),
            **FILE_OPTIONS,
        },
    ),
)

STAT = NativeModule(
    "stat:run",
    Options(
        "stat",
        {
            "path": _PATH,
            "follow": OFF,
            "get_checksum": ON,
            "get_mime": Option("bool", True, aliases=("mime", "mime_type", "mime-type")),
            "get_attributes": Option("bool", True, aliases=("attr", "attributes")),
            "checksum_algorithm": Option(
                default="sha1",
                aliases=("checksum", "checksum_algo"),
                choices=("md5", "sha1", "sha224", "sha256", "sha384", "sha512"),
            ),
        },
    ),
)

LINEINFILE = NativeModule(
    "lineinfile:run",
    Options(
        "lineinfile",
        {
            "path": Option(required=True, aliases=("dest", "destfile", "name")),
            "state": Option(default="present", choices=("absent", "present")),
            "line": Option(aliases=("value",)),
            "regexp": Option(aliases=("regex",)),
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
    "copy:run",
    Options(
        "copy",
        {
            "src": Option(required=True),
            "dest": Option(required=True),
            **dict.fromkeys(("_original_basename", "content", "validate", "checksum"), TEXT),
            **dict.fromkeys(("backup", "follow", "remote_src"), OFF),
            "force": ON,
            "directory_mode": Option("mode"),
            "local_follow": Option("bool"),
            **FILE_OPTIONS,
        },
    ),
)

SLURP = NativeModule("transfer:slurp", Options("slurp", {"src": Option(required=True, aliases=("path",))}))
