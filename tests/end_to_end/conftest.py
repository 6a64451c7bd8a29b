import pytest

from support.fleet import Fleet
from support.sshd import make_machine


@pytest.fixture(scope="session")
def shared_server():
    machine = make_machine()
    yield machine.start_sshd()
    machine.close()


@pytest.fixture
def fleet(project, shared_server):
    shared_server.machine.known_hosts.write_text("")
    return Fleet(project, shared_server.machine, shared_server)
