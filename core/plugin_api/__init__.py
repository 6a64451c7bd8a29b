"""What a plugin implements, and what it is given. Public: these names, as far as docs/plugins.md describes them."""

from ..errors import CallboardError
from .action import Action, TaskContext
from .lookup import LookupContext

__all__ = ["Action", "CallboardError", "LookupContext", "TaskContext"]
