import subprocess
import sys

import pytest

from callboard.core.errors import CallboardError
from callboard.core.plugin_loader import action_loader, filter_loader, module_loader, registry
from callboard.core.runtime import display
from support.collection import acme  # noqa: F401

pytestmark = pytest.mark.usefixtures("acme")


def test_redirects_are_followed_across_finders():
    assert module_loader.find("acme.tools.moved").name == "acme.tools.nested.second"
    assert module_loader.find("acme.tools.ours").finder == "callboard"
    assert module_loader.find("sysctl").name == "ansible.posix.sysctl"
    assert action_loader.find("yum").finder == "callboard"
    assert action_loader.find("acme.tools.shared").name == "acme.tools.common"
    assert action_loader.find("acme.tools.alias").name == "acme.tools.common"
    assert action_loader.find("apt") is None


def test_removed_deprecated_and_looping_names(monkeypatch):
    logs = []
    monkeypatch.setattr(display, "sink", logs.append)
    assert module_loader.find("first", ("acme.tools",)).name == "acme.tools.first"
    assert "Use second. It will be removed from acme.tools in version 3.10." in logs[0].text
    with pytest.raises(CallboardError, match=r"has been removed\. It rusted"):
        module_loader.find("acme.tools.gone")
    with pytest.raises(CallboardError, match="redirect loop"):
        module_loader.find("acme.tools.round")


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [
        ("module", "acme.tools.away", "ansible-galaxy collection install other.place"),
        ("module", "acme.tools.frist", "Did you mean 'first'?"),
        ("module", "not.installed.win_thing", "out of scope"),
        ("connection", "community.general.chrot", "Did you mean 'chroot'?"),
    ],
)
def test_a_missing_plugin_comes_with_advice(kind, name, advice):
    with pytest.raises(CallboardError) as raised:
        registry.loaders[kind].get(name)
    assert advice in raised.value.hint


def test_the_users_files_come_first_but_not_for_builtin_names(project):
    project.write("library/ping.sh", "#!/bin/sh\n")
    project.write("library/apt.yml", "documentation")
    project.write("filter_plugins/any.py", "class FilterModule:\n def filters(self):\n  return {'to_json': str}\n")
    assert module_loader.find("ping").path.endswith("library/ping.sh")
    assert module_loader.find("ansible.builtin.ping").finder == "callboard"
    assert module_loader.find("apt").finder == "ansible-core"
    assert filter_loader.find("to_json").finder == "user"


def test_finding_and_packing_a_module_imports_no_ansible():
    script = """if True:
        import sys
        from callboard.core.plugin_loader import filter_loader, module_loader
        from callboard.plugins.ansible.archive import archive_for
        from callboard.plugins.finders import install
        install()
        assert filter_loader.find("json_query")
        assert "ansible.module_utils.basic" in archive_for(module_loader.get("ini_file")._source).names
        assert "ansible" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
