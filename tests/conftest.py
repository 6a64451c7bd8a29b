import pytest

from support.cli import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
