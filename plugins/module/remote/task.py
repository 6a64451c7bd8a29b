"""What every native module is given, and the two ways in which one stops early."""

from __future__ import annotations

import os
import pwd
import re

from .locales import with_usable_locale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

    from ....core.agent.remote.call import Call

    Result = Dict[str, Any]
else:
    Result = dict


class Failure(Exception):
    """The task fails, with this result."""

    def __init__(self, msg: str, **fields: Any) -> None:
        super().__init__(msg)
        self.result: Result = dict(fields, failed=True, msg=msg)


class Lacking(Exception):
    """Only the real module can do this. Raise it before anything is changed."""


def expand(text: str, environment: dict[str, str]) -> str:
    def variable(match: re.Match[str]) -> str:
        return environment.get(match.group(1) or match.group(2), match.group(0))

    if "$" in text:
        text = re.sub(r"\$(\w+)|\$\{([^}]*)\}", variable, text, flags=re.ASCII)
    if text == "~" or text.startswith("~/"):
        home = environment.get("HOME")
        if home is None:
            home = pwd.getpwuid(os.getuid()).pw_dir
        return (home.rstrip("/") + text[1:]) or "/"
    return os.path.expanduser(text)


class Task:
    def __init__(self, call: Call, args: dict[str, Any], payload: bytes = b"") -> None:
        self.call = call
        self.args = args
        self.payload = payload
        self.check: bool = call.args["check"]
        self.wants_diff: bool = call.args["diff"]
        self.warnings: list[str] = []
        self._given_environment: dict[str, str] | None = None
        self._environment: dict[str, str] | None = None

    @property
    def given_environment(self) -> dict[str, str]:
        if self._given_environment is None:
            self._given_environment = {**self.call.environment(), **self.call.args["environment"]}
        return self._given_environment

    @property
    def environment(self) -> dict[str, str]:
        """As a module's commands get it."""
        if self._environment is None:
            self._environment = with_usable_locale(self)
        return self._environment

    def path(self, option: str) -> Any:
        """An option that holds a path, expanded. None if it was not given."""
        value = self.args.get(option)
        return value if value is None else self.expand(value)

    def expand(self, text: str) -> str:
        """Expand $VARIABLE and a leading ~, by the task's environment rather than the agent's."""
        return expand(text, self.environment) if "$" in text or text.startswith("~") else text

    def which(self, program: str) -> str | None:
        """Find a program on PATH, or in the sbin directories, which many logins leave out."""
        on_path = self.given_environment.get("PATH", "").split(os.pathsep)
        for directory in [*on_path, "/sbin", "/usr/sbin", "/usr/local/sbin"]:
            path = os.path.join(directory, program)
            if directory and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
        return None

    def decode(self, data: bytes, what: str) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self.warnings.append(f"{what} is not valid UTF-8. Each byte that is not appears as a \\xNN escape.")
            return data.decode(errors="backslashreplace")

    def umask(self) -> int:
        """Read the umask without setting it, which would race with the agent's other threads."""
        try:
            with open("/proc/self/status", "rb") as status:
                for line in status:
                    if line.startswith(b"Umask:"):
                        return int(line.split()[1], 8)
        except OSError:
            pass
        return int(self.call.run(["/bin/sh", "-c", "umask"], live=False).stdout, 8)

    def scratch_directory(self) -> str:
        """A new private directory. The caller removes it, in this call or a later one."""
        path = os.path.join(self.call.staging_dir(), "task-" + os.urandom(8).hex())
        os.mkdir(path, 0o700)
        return path
