"""Jinja templating by the rules of ansible-core 2.19. Importing this package does not import jinja2."""

from .templar import MISSING, Templar
from .values import OMIT, RenderedMapping, has_template, is_template

__all__ = ["MISSING", "OMIT", "RenderedMapping", "Templar", "has_template", "is_template"]
