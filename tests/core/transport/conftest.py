from support.sshd import machine, shared  # noqa: F401
from support.target import background, pool  # noqa: F401
