"""Questions to the operator. The broker, in the parent, decides; a client in each worker asks it."""

from .broker import PromptBroker
from .messages import NobodyToAskError

__all__ = ["NobodyToAskError", "PromptBroker"]
