"""The precedence ladder. The parent and the workers both build a task's variables here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import UndefinedError
from ..loader import DataLoader
from ..playbook.model import Scope
from ..playbook.play_variables import PlayVariables, PublicRoles
from ..playbook.vars_files import VarsFiles
from ..runtime import display
from ..runtime.sharing import Shared
from ..settings import Settings
from ..source import origin_of
from ..templating import Templar, is_template
from ..values.layers import Layer, Variables, flatten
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
        self._vars_files = VarsFiles(loader)
        self._reported_missing: set[tuple[str, ...]] = set()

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
        low += self._replacing(play.own, flat)

        high = _named(exported)
        if role:
            high += _named(role.variables)
        high += self._replacing(scope.variables, flat)
        if host:
            high += [("include_vars", host.included), ("set_fact or register", host.assigned)]
        if role:
            high += _named(role.parameters)
        high += self._replacing(scope.parameters, flat)

        highest = _named([run.extra, run.options, run.groups, run.progress, play.magic])
        if role:
            highest += _named([role.magic])
        highest.append(("magic variable", top))
        if host:
            highest.append(("set during a hold", host.overrides))

        # The names in `vars_files` see what stands below them, and of the rest only extra and magic variables.
        for names in play.files:
            low += self._vars_file(names, low + highest, host)
        return low + high + highest

    def _replacing(self, layers: tuple[Layer, ...], flat: bool) -> list[Source]:
        """Nested plays, blocks and includes replace each other's dictionaries, whatever `hash_behaviour` is."""
        if flat and self._merge and len(layers) > 1:
            return _named([flatten(layers[-1].label, layers, False)])
        return _named(layers)

    def _stack(self, sources: list[Source]) -> Variables:
        return Variables([values for _, values in reversed(sources) if values], self._merge)

    def _vars_file(self, entry: tuple[str, ...], known: list[Source], host: HostState | None) -> list[Source]:
        names = list(entry)
        if any(map(is_template, entry)):
            try:
                names = [str(name) for name in Templar(self._stack(known), self.loader, self.settings).render(names)]
            except UndefinedError as error:
                if host and host.facts.values.get(GATHERED):
                    raise
                # The name may use a fact that is yet to be gathered.
                display.verbose(3, f"Skipping the vars_files entry {entry[0]} for now: {error.message}")
                return []
        if layer := self._vars_files.first_found(names):
            return _named([layer])
        # Until a task runs, an earlier play may yet write the file.
        if host and tuple(names) not in self._reported_missing:
            self._reported_missing.add(tuple(names))
            message = f"The vars_files entry '{', '.join(names)}' was not found, so it is skipped."
            display.warn(message, origin_of(*entry))
        return []


def _named(layers: Iterable[Layer]) -> list[Source]:
    return [(layer.label, layer.values) for layer in layers]
