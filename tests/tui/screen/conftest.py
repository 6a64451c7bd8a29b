import pytest


@pytest.fixture(autouse=True)
def always_in_own_directories(own_directories):
    """Every screen reads the user's themes."""
