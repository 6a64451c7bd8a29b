"""copy, when its source is a folder on the controller."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...module.files import FILE
from ...module.options import NotNativeError
from .arguments import flag
from .sources import Source
from .upload import Placer, file_options


class _Tree:
    """What is under a folder, by its path under the destination. A trailing slash leaves the folder itself out."""

    def __init__(self, top: str, follow_links: bool) -> None:
        self.files: dict[str, str] = {}
        self.folders: list[str] = []
        self.links: dict[str, str] = {}
        self._follow_links = follow_links
        name = os.path.basename(top)
        try:
            if name and os.path.islink(top) and not follow_links:
                self.links[name] = os.readlink(top)
            else:
                self._add_folder(top, name, ())
        except OSError as error:
            raise CallboardError(f"Could not read the source {error.filename}: {error.strerror}") from error

    def _add_folder(self, folder: str, name: str, above: tuple[str, ...]) -> None:
        if name:
            self.folders.append(name)
        above = (*above, os.path.realpath(folder))
        for entry in sorted(os.scandir(folder), key=lambda entry: (os.path.isdir(entry), entry.name)):
            inner = os.path.join(name, entry.name)
            if entry.is_symlink() and not self._is_followed(entry.path, above):
                self.links[inner] = os.readlink(entry.path)
            elif entry.is_dir():
                self._add_folder(entry.path, inner, above)
            else:
                self.files[inner] = entry.path

    def _is_followed(self, link: str, above: tuple[str, ...]) -> bool:
        """A link that leads nowhere, or back to a folder that is being walked, stays a link."""
        if not self._follow_links or not (os.path.isfile(link) or os.path.isdir(link)):
            return False
        return os.path.realpath(link) not in above


def copy_tree(context: TaskContext, top: str) -> Result:
    args = context.args
    tree = _Tree(top, flag(args, "local_follow", True))
    destination = os.path.join(str(args["dest"]), "")
    follow = flag(args, "follow", False) and not tree.folders
    decrypt = flag(args, "decrypt", True)
    sources = (Source.of_file(context, path, name, decrypt=decrypt) for name, path in tree.files.items())

    results: list[Result] = []
    for result in Placer(context, args | {"dest": destination, "follow": follow}).place_all(sources):
        if result.get("failed"):
            return result
        if not result.get("kept"):
            results.append(result)

    common = file_options(args)
    folder = common | {"state": "directory", "mode": args.get("directory_mode")}
    link = common | {"state": "link", "force": True, "follow": not tree.folders and flag(args, "follow", True)}
    if link.get("mode") == "preserve":
        del link["mode"]
    requests = [folder | {"path": destination + name} for name in tree.folders]
    requests += [link | {"path": destination + name, "src": target} for name, target in tree.links.items()]
    for result in _run_file_module(context, requests):
        if result.get("failed"):
            return result
        results.append(result)
    return _summary(context, results, tree, {"dest": destination, "src": top})


def _run_file_module(context: TaskContext, requests: list[dict[str, Any]]) -> Iterator[Result]:
    try:
        steps = [(FILE.function, FILE.options.parse(request), b"") for request in requests]
    except NotNativeError:
        steps = []
    if steps and native.is_native("file"):
        return iter(native.call_steps(context, steps))
    return (context.run_module("ansible.legacy.file", request) for request in requests)


def _summary(context: TaskContext, results: list[Result], tree: _Tree, summary: Result) -> Result:
    if len(tree.files) == 1 and results:  # Ansible then reports the last step alone, even for `changed`
        return {"dest": results[-1].get("path", summary["dest"])} | results[-1]
    changed = [result for result in results if result.get("changed")]
    if context.diff:
        diffs = [result.get("diff", []) for result in changed]
        summary["diff"] = [each for diff in diffs for each in (diff if isinstance(diff, list) else [diff])]
    return summary | {"changed": bool(changed)}
