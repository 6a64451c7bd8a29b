"""Ways to reach a host."""

_WINDOWS = ("winrm", "psrp")
_NETWORK = ("network_cli", "netconf", "httpapi", "grpc", "persistent", "libssh")

PLUGINS = {
    "local": "local:Local",
    **dict.fromkeys(("ssh", "smart", "paramiko", "paramiko_ssh"), "ssh.connection:Ssh"),
    **dict.fromkeys(("docker", "community.docker.docker", "community.general.docker"), "containers:Docker"),
    "community.docker.docker_api": "unsupported:DockerApi",
    **dict.fromkeys(("podman", "containers.podman.podman"), "containers:Podman"),
    **dict.fromkeys(_WINDOWS, "unsupported:Windows"),
    **dict.fromkeys((*_NETWORK, *(f"ansible.netcommon.{name}" for name in _NETWORK)), "unsupported:NetworkDevice"),
}
