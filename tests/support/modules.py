"""Run modules on this machine through a real agent, without a playbook, and compare the trees that they leave."""

import os
import re
import shutil
import stat

from callboard.core.loader import DataLoader
from callboard.core.plugin_api.play_context import PlayContext
from callboard.core.plugin_loader import module_loader
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.runtime.rehearsal import Replay
from callboard.core.settings import Settings
from callboard.core.templating import Templar
from callboard.core.vault import Vault
from callboard.plugins import finders

LONG_AGO = 1_000_000_000


class Context:
    """The part of a TaskContext that modules and the copying actions use."""

    def __init__(self, target, folder, args=None, *, check=False, diff=False, environment=None):
        finders.install()
        self.target = target
        self.args = args
        self.check_mode = check
        self.diff = diff
        self.environment = environment or {}
        self.host = "localhost"
        self.action = "test"
        self.delegate = self.origin = None
        self.no_log = False
        self.async_seconds = 0
        self.settings = Settings()
        self.loader = DataLoader(self.settings, Vault(self.settings))
        self.loader.basedir = str(folder)
        self.templar = self.target_templar = Templar({}, self.loader, self.settings)
        self.play_context = PlayContext(host=self.host)
        self.cancellation = Cancellation()
        self.live = []
        self.sent = []
        self.replay = Replay()

    def output(self, stream, data):
        self.live.append((stream, data))

    def find_file(self, folder, name):
        return self.loader.find([self.loader.basedir], folder, name)

    def run_module(self, name, args, own=False):
        return module_loader.get(name).run(self, args)


def build(root, entries):
    """Make `root` hold just these: bytes for a file, ("dir",), ("link", target) or ("hard", name); then a mode."""
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    for name, (what, mode) in entries.items():
        path = root / name
        if isinstance(what, bytes):
            path.write_bytes(what)
        elif what[0] == "dir":
            path.mkdir()
        elif what[0] == "link":
            path.symlink_to(what[1])
        else:
            path.hardlink_to(root / what[1])
        if mode is not None and not path.is_symlink():
            path.chmod(mode)
    for name in entries:
        os.utime(root / name, (LONG_AGO, LONG_AGO), follow_symlinks=False)


def snapshot(root):
    """Describe the tree. Its owner is given full access on the way, to read it now and remove it later."""
    tree, seen = {}, {}
    pending = list(root.iterdir())
    while pending:
        path = pending.pop()
        status = path.lstat()
        status = seen.setdefault((status.st_dev, status.st_ino), status)  # as it was before a hard link's chmod
        if not path.is_symlink():
            path.chmod(0o700)
            pending += path.iterdir() if path.is_dir() else ()
        entry = {"mode": stat.filemode(status.st_mode), "owner": (status.st_uid, status.st_gid)}
        if path.is_symlink():
            entry["target"] = os.readlink(path)
        elif path.is_file():
            age = int(status.st_mtime) if status.st_mtime < 1_600_000_000 else "recent"
            entry.update(content=path.read_bytes(), links=status.st_nlink, mtime=age)
        tree[without_stamp(str(path.relative_to(root)))] = entry
    return tree


def without_stamp(name):
    return re.sub(r"\.\d+\.[-\d]+@[\d:]+~$", ".BACKUP", name)
