import os

import pytest

from callboard.core.runtime import vault_reads
from support.cli import Project
from support.driver import Driver


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def no_vault_read_yet():
    """A test that opens a vault in this process must not have the next one's events withheld."""
    vault_reads.forget()


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project.stop_runs()


@pytest.fixture
def drive(project):
    """Start a playbook, with Settings as keywords, and get a Driver to follow and steer it."""
    drivers = []

    def start(playbook, **settings):
        drivers.append(Driver(project, playbook, **settings))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)
