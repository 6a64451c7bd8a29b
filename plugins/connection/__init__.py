"""Ways to reach a host."""

PLUGINS = {
    "local": "local:Local",
    **dict.fromkeys(("ssh", "smart", "paramiko", "paramiko_ssh"), "ssh.connection:Ssh"),
    **dict.fromkeys(("docker", "community.docker.docker", "community.general.docker"), "containers:Docker"),
    **dict.fromkeys(("podman", "containers.podman.podman"), "containers:Podman"),
    **dict.fromkeys(("lxd", "community.general.lxd"), "system_containers:Lxd"),
    **dict.fromkeys(("incus", "community.general.incus"), "system_containers:Incus"),
    **dict.fromkeys(("kubectl", "kubernetes.core.kubectl"), "kubectl:Kubectl"),
    **dict.fromkeys(("winrm", "psrp"), "unsupported:Windows"),
}
