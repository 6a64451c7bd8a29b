"""From a task to the agent that serves it: the pool of connections, become, and the questions on the way."""

from .pool import ConnectionPool

__all__ = ["ConnectionPool"]
