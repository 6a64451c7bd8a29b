"""Kubernetes pods, through `kubectl exec`."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import ClassVar

from msgspec import structs

from ...core.agent.stream import Stream
from ...core.errors import CallboardError
from ...core.plugin_api.play_context import PlayContext
from ...core.transport import guardian
from ...core.transport.options import ConfigOption, split_words
from ...core.values.convert import to_bool
from ...core.values.identity import identity_of
from ...core.values.plain_data import to_plain
from .containers import Container

_OUR_USER = "callboard-login"
_CLUSTER_FLAGS = ("namespace", "context", "server", "certificate-authority", "client-certificate", "client-key")


def _option(variables: str, env: str, *, kind: type = str, secret: bool = False) -> ConfigOption:
    return ConfigOption(
        tuple(f"ansible_kubectl_{name}" for name in variables.split()),
        env=tuple(f"K8S_AUTH_{name}" for name in env.split()),
        kind=kind,
        secret=secret,
    )


class Kubectl(Container):
    options: ClassVar[Mapping[str, ConfigOption]] = {
        "address": ConfigOption(("ansible_host",), kind=str),
        "remote_user": ConfigOption(("ansible_user",), setting="remote_user", kind=str),  # only tells become who we are
        "pod": _option("pod", "POD"),
        "container": _option("container", "CONTAINER"),
        "namespace": _option("namespace", "NAMESPACE"),
        "context": _option("context", "CONTEXT"),
        "server": _option("host server", "HOST SERVER"),
        "certificate-authority": _option("ssl_ca_cert ca_cert", "SSL_CA_CERT"),
        "client-certificate": _option("cert_file client_cert", "CERT_FILE"),
        "client-key": _option("key_file client_key", "KEY_FILE"),
        "validate_certs": _option("verify_ssl validate_certs", "VERIFY_SSL"),
        "kubeconfig": _option("kubeconfig config", "KUBECONFIG", kind=object),
        "username": _option("username user", "USERNAME"),
        "password": _option("password", "PASSWORD", secret=True),
        "token": _option("token api_key", "TOKEN API_KEY", secret=True),
        "extra_args": _option("extra_args", "EXTRA_ARGS"),
        "environment": _option("local_env_vars", "", kind=object),
    }

    @classmethod
    def adjust(cls, context: PlayContext) -> PlayContext:
        return structs.replace(context, address=context.options["pod"] or context.address)

    @classmethod
    def identity(cls, context: PlayContext, directory: str) -> Hashable:
        return super().identity(context, directory), identity_of(_login(context))

    def close(self) -> list[Stream]:
        if "_directory" in vars(self):
            shutil.rmtree(self._directory, ignore_errors=True)
        return []

    def shell_command(self) -> list[str]:
        command = super().shell_command()
        if environment := self._environment():  # it may hold secrets, so it stays off the command line too
            exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in environment.items())
            return ["/bin/sh", "-c", '. "$0" && exec "$@"', self._write("environment", exports), *command]
        return command

    def _command_line(self, program: list[str], *, terminal: bool) -> list[str]:
        options = self.context.options
        flags = [f"--{name}={options[name]}" for name in _CLUSTER_FLAGS if options[name]]
        if options["validate_certs"]:
            flags.append(f"--insecure-skip-tls-verify={not to_bool(options['validate_certs'], strict=False)}".lower())
        if _login(self.context):
            flags.append(f"--user={_OUR_USER}")
        elif self._kubeconfig:
            flags.append(f"--kubeconfig={self._kubeconfig}")
        flags += split_words(options["extra_args"], "ansible_kubectl_extra_args")
        container = ["-c", options["container"]] if options["container"] else []
        streams = "-it" if terminal else "-i"
        return ["kubectl", *flags, "exec", streams, self.context.address, *container, "--", *program]

    def _environment(self) -> dict[str, str]:
        given = self.context.options["environment"] or {}
        if not isinstance(given, Mapping):
            raise CallboardError("ansible_kubectl_local_env_vars must be a dictionary.")
        environment = {str(name): str(value) for name, value in given.items()}
        if _login(self.context):
            if self._kubeconfig and not os.path.exists(self._kubeconfig):  # in a list, kubectl would pass it over
                raise CallboardError(f"The kubeconfig {self._kubeconfig} does not exist.")
            usual = (os.environ | environment).get("KUBECONFIG") or os.path.expanduser("~/.kube/config")
            environment["KUBECONFIG"] = f"{self._login_file}{os.pathsep}{self._kubeconfig or usual}"
        return environment

    @cached_property
    def _kubeconfig(self) -> str:
        given = self.context.options["kubeconfig"]
        return self._write("config", json.dumps(to_plain(given))) if isinstance(given, Mapping) else str(given or "")

    @cached_property
    def _login_file(self) -> str:
        """A token or a password goes in a private file, since every user can read a command line."""
        users = [{"name": _OUR_USER, "user": _login(self.context)}]
        return self._write("login", json.dumps({"apiVersion": "v1", "kind": "Config", "users": users}))

    @cached_property
    def _directory(self) -> str:
        directory = tempfile.mkdtemp(prefix="callboard-kubectl-")
        guardian.remove_at_exit(directory)
        return directory

    def _write(self, name: str, text: str) -> str:
        path = os.path.join(self._directory, name)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        return path


def _login(context: PlayContext) -> dict[str, str]:
    given = {"username": context.options["username"], **context.secrets}
    return {name: given[name] for name in ("username", "password", "token") if given.get(name)}
