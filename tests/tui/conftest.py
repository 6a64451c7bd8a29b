import pytest

from callboard.core.values import masking
from support.screen import NGINX, NGINX_TASKS, ScriptedRun


@pytest.fixture
def own_directories(tmp_path, monkeypatch):
    """No test reads the user's themes or journals, and the scripted tasks have a file."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / NGINX).parent.mkdir(parents=True)
    (tmp_path / NGINX).write_text(NGINX_TASKS)


@pytest.fixture
def vault_value():
    masking.add_sensitive("quince-jelly")
    yield "quince-jelly"
    masking.forget()


@pytest.fixture
def run(own_directories):
    return ScriptedRun()
