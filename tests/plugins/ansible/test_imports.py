from pathlib import Path

from callboard.core.plugin_loader.search import core_folder
from callboard.plugins.ansible import imports


def test_the_quick_scan_finds_every_import_of_ansible_cores_modules():
    core = Path(core_folder())
    for path in [*core.glob("modules/*.py"), *core.glob("module_utils/**/*.py")]:
        parsed, scanned = imports._parse(path.read_bytes()), imports._scan(path.read_bytes())
        assert scanned.required == parsed.required, path
        assert set(scanned.optional) >= set(parsed.optional), path
