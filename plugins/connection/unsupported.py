"""Connections that we know of and do not have."""

from __future__ import annotations

from abc import ABC

from ...core.errors import CallboardError
from ...core.transport.plugins import Connection


class Windows(Connection, ABC):
    @classmethod
    def check_supported(cls, name: str) -> None:
        raise CallboardError(f"Windows hosts are not supported (the connection is '{name}').")


class NetworkDevice(Connection, ABC):
    @classmethod
    def check_supported(cls, name: str) -> None:
        raise CallboardError(f"Network devices are not supported (the connection is '{name}').")


class DockerApi(Connection, ABC):
    @classmethod
    def check_supported(cls, name: str) -> None:
        raise CallboardError(
            f"The connection '{name}' is not supported.",
            hint="Use community.docker.docker. In a docker_containers inventory, set `connection_type: docker-cli`.",
        )
