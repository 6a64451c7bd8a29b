"""Keys that are given as text, in ansible_private_key. They go to an ssh-agent of our own, and never to disk."""

from __future__ import annotations

import os
import shutil
import subprocess
import threading

from ....core.errors import CallboardError
from ....core.plugin_api.play_context import PlayContext
from ....core.runtime.cancellation import Cancellation
from ....core.transport.process import Process
from .askpass import askpass
from .command_line import quoted_option

_START_SECONDS = 30
_lock = threading.Lock()
_agent_socket: str | None = None
_public_files: dict[str, str] = {}


def identity_options(context: PlayContext) -> tuple[str, ...]:
    text = context.secrets["private_key"]
    with _lock:
        agent = _agent()
        if text not in _public_files:
            private, public = _open_key(text, context.secrets.get("passphrase"))
            environment = {**os.environ, "SSH_AUTH_SOCK": agent}
            added = subprocess.run(["ssh-add", "-q", "-"], input=private, env=environment, capture_output=True)
            if added.returncode:
                raise CallboardError(f"ssh-add refused ansible_private_key: {added.stderr.decode(errors='replace')}")
            path = os.path.join(askpass().directory, f"key{len(_public_files)}.pub")
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(public)
            _public_files[text] = path
    key = quoted_option("IdentityFile", _public_files[text])
    return (*quoted_option("IdentityAgent", agent), *key, "-o", "IdentitiesOnly=yes")


def _agent() -> str:
    global _agent_socket
    if _agent_socket is None:
        if not (shutil.which("ssh-agent") and shutil.which("ssh-add")):
            raise CallboardError("ansible_private_key needs the programs ssh-agent and ssh-add.")
        path = os.path.join(askpass().directory, "agent")
        process = Process(["ssh-agent", "-D", "-a", path])
        process.read(Cancellation(), _START_SECONDS)  # it speaks once it listens
        process.ignore_output()
        _agent_socket = path
    return _agent_socket


def _open_key(text: str, passphrase: str | None) -> tuple[bytes, bytes]:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as forms

    load = forms.load_ssh_private_key if "OPENSSH PRIVATE KEY" in text else forms.load_pem_private_key
    try:
        key = load(text.encode(), passphrase.encode() if passphrase else None)
        private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
        return private, key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise CallboardError(f"ansible_private_key cannot be read: {error}") from None
