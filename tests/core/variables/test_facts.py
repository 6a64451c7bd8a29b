"""A host's facts never become a variable that a connection or a become method reads."""

import pytest

from callboard.core.transport import play_context
from callboard.core.variables.facts import as_variables
from callboard.plugins.become.doas import Doas
from callboard.plugins.become.su import Su
from callboard.plugins.become.sudo import Sudo
from callboard.plugins.connection.containers import Docker, Podman
from callboard.plugins.connection.ssh.connection import Ssh


def as_injected(options):
    facts = {variable: "from the host" for option in options.values() for variable in option.variables}
    assert facts
    return as_variables(facts, inject=True).keys() & facts.keys()


@pytest.mark.parametrize("plugin", [Ssh, Docker, Podman, Sudo, Su, Doas])
def test_no_fact_sets_an_option_of_a_plugin(plugin):
    assert as_injected(plugin.options) == set()


def test_no_fact_sets_an_option_that_all_connections_have():
    assert as_injected(play_context._GENERAL | play_context._BECOME_METHOD) == set()
