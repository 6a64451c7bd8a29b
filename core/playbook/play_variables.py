"""The variables that a play gives to all of its tasks."""

from __future__ import annotations

from ..runtime.sharing import Shared
from ..values.layers import Layer, flatten


class PublicRoles(Shared):
    """The defaults and vars that roles show to the whole play."""

    parent_only = ("_flat",)
    _flat: tuple[tuple[Layer], tuple[Layer]] | None = None

    def __init__(self, defaults: tuple[Layer, ...], variables: tuple[Layer, ...]) -> None:
        super().__init__()
        self.defaults = defaults
        self.variables = variables

    def flattened(self, merge: bool) -> tuple[tuple[Layer], tuple[Layer]]:
        """A play may have a hundred roles, which would make every look-up slow."""
        if self._flat is None:
            self._flat = (
                (flatten("role defaults", self.defaults, merge),),
                (flatten("role vars", self.variables, merge),),
            )
        return self._flat


class PlayVariables(Shared):
    def __init__(
        self, roles: PublicRoles, own: tuple[Layer, ...], files: tuple[tuple[str, ...], ...], magic: Layer
    ) -> None:
        super().__init__()
        self.roles = roles
        self.own = own
        self.files = files
        self.magic = magic
