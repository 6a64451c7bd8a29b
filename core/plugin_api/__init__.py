"""What a plugin implements, and what it is given. Public: these names, as far as docs/plugins.md describes them."""

from ..errors import CallboardError
from ..templating.lookup_context import LookupContext
from .action import Action, TaskContext

__all__ = ["Action", "CallboardError", "LookupContext", "TaskContext"]
