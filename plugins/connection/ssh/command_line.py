"""Ansible's ssh options, and the command line that they make. For each option, ssh takes the first value."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from ....core.errors import CallboardError, UnreachableError
from ....core.plugin_api.play_context import PlayContext
from ....core.transport.options import ConfigOption, split_words

# ssh pastes these into a ProxyCommand or a `Match exec`, which a shell then reads.
_UNSAFE_ADDRESS = re.compile(r"""^-|[\x00-\x20\x7f'`"$\\;&<>|(){},*?!#~]""")
_UNSAFE_USER = re.compile(r"""^-|[\x00-\x1f\x7f'`";&<>|(){}]|\s-|\\$|\$.""")
_ALIVE_CHECKS = 4
_PROXY_ARGUMENT = re.compile(r"^-\w*J|(?i:proxy)")
_PROXY_LINE = re.compile(rb"^\s*(?:proxy|include)", re.IGNORECASE | re.MULTILINE)


def _ssh_option(name: str, *, setting: str = "", default: str = "") -> ConfigOption:
    return ConfigOption(
        (f"ansible_{name}",),
        ini=(("ssh_connection", name),),
        env=(f"ANSIBLE_{name.upper()}",),
        setting=setting,
        default=default,
        kind=str,
    )


OPTIONS = {
    "address": ConfigOption(("ansible_host", "ansible_ssh_host"), kind=str),
    "port": ConfigOption(("ansible_port", "ansible_ssh_port"), setting="remote_port", kind=int),
    "remote_user": ConfigOption(("ansible_user", "ansible_ssh_user"), setting="remote_user", kind=str),
    "password": ConfigOption(("ansible_password", "ansible_ssh_pass", "ansible_ssh_password"), kind=str, secret=True),
    "private_key_file": ConfigOption(
        ("ansible_private_key_file", "ansible_ssh_private_key_file"), setting="private_key_file", kind=str
    ),
    "private_key": ConfigOption(
        ("ansible_private_key", "ansible_ssh_private_key"), env=("ANSIBLE_PRIVATE_KEY",), kind=str, secret=True
    ),
    "passphrase": ConfigOption(
        ("ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"),
        env=("ANSIBLE_PRIVATE_KEY_PASSPHRASE",),
        kind=str,
        secret=True,
    ),
    "password_prompt": ConfigOption(
        ("ansible_sshpass_prompt",),
        ini=(("ssh_connection", "sshpass_prompt"),),
        env=("ANSIBLE_SSHPASS_PROMPT",),
        kind=str,
    ),
    "host_key_checking": ConfigOption(
        ("ansible_host_key_checking", "ansible_ssh_host_key_checking"), setting="host_key_checking", kind=bool
    ),
    "ssh_executable": _ssh_option("ssh_executable", default="ssh"),
    "ssh_args": _ssh_option("ssh_args", default="-C"),
    "ssh_common_args": _ssh_option("ssh_common_args", setting="ssh_common_args"),
    "ssh_extra_args": _ssh_option("ssh_extra_args", setting="ssh_extra_args"),
    "timeout": ConfigOption(
        ("ansible_timeout", "ansible_ssh_timeout"),
        ini=(("defaults", "timeout"), ("ssh_connection", "timeout")),
        env=("ANSIBLE_TIMEOUT", "ANSIBLE_SSH_TIMEOUT"),
        setting="timeout",
        default=10,
        kind=int,
    ),
    "retries": ConfigOption(
        ("ansible_ssh_retries",),
        ini=(("connection", "retries"), ("ssh_connection", "retries")),
        env=("ANSIBLE_SSH_RETRIES",),
        default=0,
        kind=int,
    ),
    "use_tty": ConfigOption(
        ("ansible_ssh_use_tty",),
        ini=(("ssh_connection", "usetty"),),
        env=("ANSIBLE_SSH_USETTY",),
        default=True,
        kind=bool,
    ),
    "control_path": ConfigOption(
        ("ansible_control_path",),
        ini=(("ssh_connection", "control_path"),),
        env=("ANSIBLE_SSH_CONTROL_PATH",),
        kind=str,
    ),
    "control_path_dir": ConfigOption(
        ("ansible_control_path_dir",),
        ini=(("ssh_connection", "control_path_dir"),),
        env=("ANSIBLE_SSH_CONTROL_PATH_DIR",),
        default="~/.ansible/cp",
        kind=str,
    ),
    "pkcs11_provider": ConfigOption(
        ("ansible_ssh_pkcs11_provider",),
        ini=(("ssh_connection", "pkcs11_provider"),),
        env=("ANSIBLE_PKCS11_PROVIDER",),
        kind=str,
    ),
    "verbosity": ConfigOption(
        ("ansible_ssh_verbosity",),
        ini=(("ssh_connection", "verbosity"),),
        env=("ANSIBLE_SSH_VERBOSITY",),
        default=0,
        kind=int,
    ),
}


def quoted_option(name: str, value: str) -> list[str]:
    if re.search(r"[\x00-\x1f]", value):
        raise CallboardError(f"The ssh option {name} cannot hold a control character.")
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return ["-o", f'{name}="{escaped}"']


class CommandLine:
    def __init__(self, context: PlayContext) -> None:
        if _UNSAFE_ADDRESS.search(context.address) or "@-" in context.address:
            raise UnreachableError(f"{context.address!r} is not a host name or an address, so ssh was not run.")
        if _UNSAFE_USER.search(context.remote_user or ""):
            raise UnreachableError(f"{context.remote_user!r} is not a user's name, so ssh was not run.")
        self.program = str(context.options["ssh_executable"] or "ssh")
        self._address = context.address
        self._options = _options(context)

    def build(
        self, *, first: tuple[str, ...] = (), last: tuple[str, ...] = (), command: str | None = None
    ) -> list[str]:
        """`first` beats the user's own -o options; `last` beats their flags."""
        argv = [self.program, *first, *self._options, *last, "--", self._address]
        if command is not None:
            argv.append(command)
        return argv

    def build_login(self, *, first: tuple[str, ...], last: tuple[str, ...], command: str | None = None) -> list[str]:
        """We must hear why a login fails. Since 9.5, only at this level does ssh say that it was turned away."""
        argv = self.build(first=(*first, "-o", "LogLevel=VERBOSE"), last=last, command=command)
        return [word for word in argv if word != "-q"]

    def may_use_proxy(self) -> bool:
        """A quick look, which spares most logins the run of `ssh -G`."""
        config = os.path.expanduser("~/.ssh/config")
        for word, following in zip(self._options, self._options[1:], strict=False):
            if _PROXY_ARGUMENT.search(word):
                return True
            if word.startswith("-F"):
                config = word[2:] or following
        try:
            return os.path.isfile(config) and bool(_PROXY_LINE.search(Path(config).read_bytes()))
        except OSError:
            return False


def _options(context: PlayContext) -> list[str]:
    options = context.options
    words = []
    if options["verbosity"] > 0:
        words.append("-" + "v" * min(options["verbosity"], 3))
    if options["pkcs11_provider"]:
        words += ["-o", "PreferredAuthentications=publickey"]
        words += quoted_option("PKCS11Provider", options["pkcs11_provider"])
    words += split_words(options["ssh_args"], "ssh_args")
    if not options["host_key_checking"]:
        words += ["-o", "StrictHostKeyChecking=no"]
    if context.port is not None:
        words += ["-o", f"Port={context.port}"]
    if options["private_key_file"]:
        words += quoted_option("IdentityFile", os.path.expanduser(options["private_key_file"]))
    if context.remote_user:
        words += quoted_option("User", context.remote_user)
    words += ["-o", f"ConnectTimeout={options['timeout']}"]
    words += split_words(options["ssh_common_args"], "ssh_common_args")
    words += split_words(options["ssh_extra_args"], "ssh_extra_args")
    lowered = " ".join(words).lower()
    if "controlpersist" in lowered and "controlpath" not in lowered:
        words += quoted_option("ControlPath", _control_path(context))
    interval = max(1, context.silence_timeout // _ALIVE_CHECKS)
    return [*words, "-o", f"ServerAliveInterval={interval}", "-o", f"ServerAliveCountMax={_ALIVE_CHECKS}"]


def _control_path(context: PlayContext) -> str:
    """Ansible supplies the path when the user asks for ControlPersist without one."""
    directory = os.path.abspath(os.path.expanduser(os.path.expandvars(context.options["control_path_dir"])))
    try:
        os.makedirs(directory, 0o700, exist_ok=True)
    except OSError as error:
        raise CallboardError(f"Cannot write to ControlPath {directory}: {error.strerror}.") from None
    if pattern := context.options["control_path"]:
        return str(pattern).replace("%(directory)s", directory).replace("%%", "%")
    login = f"{context.address}-{context.port}-{context.remote_user}"
    return os.path.join(directory, hashlib.sha256(login.encode(errors="replace")).hexdigest()[:12])
