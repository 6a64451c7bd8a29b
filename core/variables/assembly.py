"""The precedence ladder. The parent and the workers both build a task's variables here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UndefinedError
from ..loader import DataLoader
from ..playbook.model import Scope
from ..playbook.play_variables import PlayVariables, PublicRoles
from ..playbook.vars_files import load_vars_file
from ..runtime import display
from ..runtime.sharing import Shared
from ..settings import Settings
from ..source import origin_of
from ..templating import Templar
from ..values.layers import Layer, Variables
from .facts import GATHERED
from .host_state import HostState

Source = tuple[str, Mapping[str, Any]]


class RunVariables(Shared):
    """What all hosts have in common at one moment of the run."""

    def __init__(self, extra: Layer, options: Layer, groups: Layer, host_names: Layer, progress: Layer) -> None:
        super().__init__()
        self.extra = extra
        self.options = options
        self.groups = groups
        self.host_names = host_names  # the keys of `hostvars`; a layer, so that it is sent once
        self.progress = progress  # who is still in the play


NO_PLAY = PlayVariables(PublicRoles((), ()), (), (), Layer("magic variable", {}))


class Assembler:
    def __init__(self, settings: Settings, loader: DataLoader) -> None:
        self.settings = settings
        self.loader = loader
        self._merge = settings.hash_behaviour == "merge"

    def variables(
        self, run: RunVariables, play: PlayVariables, scope: Scope, host: HostState | None, top: Mapping[str, Any]
    ) -> Variables:
        return self._stack(self.sources(run, play, scope, host, top, flat=True))

    def host_variables(self, run: RunVariables, host: HostState) -> Variables:
        """What `hostvars` has for a host: nothing of any play."""
        sources = [host.overrides, run.options.values, run.groups.values, run.extra.values, host.assigned]
        sources += [host.included, host.facts.variables, *(layer.values for layer in reversed(host.inventory))]
        return Variables([source for source in sources if source], self._merge)

    def sources(
        self,
        run: RunVariables,
        play: PlayVariables,
        scope: Scope,
        host: HostState | None,
        top: Mapping[str, Any],
        *,
        flat: bool = False,
    ) -> list[Source]:
        """Every source, from the lowest precedence to the highest."""
        defaults, exported = play.roles.defaults, play.roles.variables
        if flat:
            defaults, exported = play.roles.flattened(self._merge)
        role = scope.role

        low = _named(defaults)
        if role:
            low += _named(role.defaults)
        if host:
            low += _named(host.inventory)
            low.append(("facts", host.facts.variables))
        low += _named(play.own)

        high = _named(exported)
        if role:
            high += _named(role.variables)
        high += _named(scope.variables)
        if host:
            high += [("include_vars", host.included), ("set_fact or register", host.assigned)]
        if role:
            high += _named(role.parameters)
        high += _named(scope.parameters)
        high += _named([run.extra, run.options, run.groups, run.progress, play.magic])
        high.append(("magic variable", top))
        if host:
            high.append(("set during a hold", host.overrides))

        # `vars_files` stand between the two, but their names may use both.
        for entry in play.files:
            layer = entry if isinstance(entry, Layer) else self._rendered_file(entry, low + high, host)
            if layer:
                low += _named([layer])
        return low + high

    def _stack(self, sources: list[Source]) -> Variables:
        return Variables([values for _, values in reversed(sources) if values], self._merge)

    def _rendered_file(self, names: tuple[str, ...], known: list[Source], host: HostState | None) -> Layer | None:
        try:
            rendered = Templar(self._stack(known), self.loader, self.settings).render(list(names))
        except UndefinedError as error:
            if host and host.facts.values.get(GATHERED):
                raise
            # The name may use a fact that is yet to be gathered.
            display.verbose(3, f"Skipping the vars_files entry {names[0]} for now: {error.message}")
            return None
        return load_vars_file([str(name) for name in rendered], self.loader, origin_of(*names))


def _named(layers: Iterable[Layer]) -> list[Source]:
    return [(layer.label, layer.values) for layer in layers]
