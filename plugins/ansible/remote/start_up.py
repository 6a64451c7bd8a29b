"""The environment variables that are read once, as Python starts or imports, and that a fork would not obey."""

_NAMES = (
    "HOME",  # it holds the user's site-packages
    *("GLIBC_TUNABLES", "LOCPATH", "LOCALDOMAIN", "RES_OPTIONS"),
    *("UNIXCONFDIR", "UNIXUSRLIBDIR"),  # where the facts look for os-release
)
_PREFIXES = ("PYTHON", "_PYTHON", "DEB_PYTHON", "PYREPL_", "LD_", "DYLD_", "OPENSSL_")
_HARMLESS = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")


def is_read_at_start_up(name: str) -> bool:
    return name in _NAMES or (name.startswith(_PREFIXES) and name not in _HARMLESS)
