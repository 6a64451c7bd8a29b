import pytest
import yaml

from support.sshd import machine  # noqa: F401


@pytest.fixture
def passes(project):
    """Run tasks on one host, and require that none fails. The tasks make their own assertions."""

    def run(tasks, *args, **env):
        project.write("tasks.yml", tasks)
        done = project.play("- {hosts: a, gather_facts: false, tasks: [import_tasks: tasks.yml]}", *args, **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def inventory(project):
    """Write the project's inventory, from each host's variables."""

    def write(**hosts):
        project.write("hosts", yaml.safe_dump({"all": {"hosts": hosts}}))

    return write
