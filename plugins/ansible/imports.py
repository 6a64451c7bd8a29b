"""Works out which module_utils files a Python module needs on its host."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from ...core.errors import CallboardError
from ...core.plugin_loader.routing import describe_notice, routing
from ...core.plugin_loader.search import BUILTIN, core_folder, core_version, find_collection
from ...core.runtime import display
from ...core.source import Origin

CORE_UTILS = "ansible.module_utils"
_COLLECTION_UTILS = re.compile(r"ansible_collections\.(\w+\.\w+)\.plugins\.module_utils(?:\.(.+))?$")

# Parsing every file would take longer than running the module, so imports are matched as text. A false match,
# in a docstring, only adds a file; the one costly mistake, a false "not found", is checked with the parser.
_IMPORT = re.compile(r"(?:\bfrom[ \t]+([\w.]+)[ \t]+)?\bimport\b[ \t]*(\((?:#.*|[^)#])*\)|[^\n#;]*)")
_IMPORT_WORD = re.compile(r"import[ \t(*]")
_EMBED = re.compile(r"""^\w.*\.embed\(\s*['"]([\w.]+)['"],\s*['"]([^'"/]+)['"]""", re.MULTILINE)
_EXTEND_PATH = "import pkgutil\n__path__ = pkgutil.extend_path(__path__, __name__)\n"


class SourceFile(Struct, frozen=True):
    name: str  # as it is imported
    text: bytes
    path: str | None = None  # None for a file that is made up here
    is_package: bool = False

    @property
    def archive_path(self) -> str:
        return self.name.replace(".", "/") + ("/__init__.py" if self.is_package else ".py")


class _Import(Struct, frozen=True):
    name: str  # the last part may be a module or something inside one
    top_level: bool


class Closure:
    """A set of files that holds everything which any of them imports from module_utils."""

    def __init__(self, user_folders: Sequence[str]) -> None:
        self.files: dict[str, SourceFile] = {}
        self.standard_library: set[str] = set()  # what the files import from it as they load
        self.hides_core_file = False
        self._user_folders = user_folders
        self._looked_up: set[str] = set()

    def copy(self) -> Closure:
        twin = Closure(self._user_folders)
        twin.files, twin.standard_library = dict(self.files), set(self.standard_library)
        twin.hides_core_file, twin._looked_up = self.hides_core_file, set(self._looked_up)
        return twin

    def add_name(self, name: str) -> None:
        if file := self._locate(name):
            self.add(file)

    def add(self, first: SourceFile) -> None:
        pending = [first]
        while pending:
            file = pending.pop()
            if file.name in self.files:
                continue
            self.files[file.name] = file
            if parent := file.name.rpartition(".")[0]:
                pending.append(self._package(parent))
            for wanted in _imports(file):
                pending.extend(self._resolve(wanted, file, first.name))

    def add_resources(self) -> dict[str, bytes]:
        """The files of any kind that modules ask for with `EmbedManager.embed`, by their place in the archive."""
        resources = {}
        for file in list(self.files.values()) if f"{CORE_UTILS}.embed" in self.files else ():
            for written, name in _EMBED.findall(file.text.decode(errors="replace")):
                package = _absolute(written, file)
                if package.startswith("ansible."):
                    root, inner = core_folder(), package.split(".")[1:]
                else:
                    root, inner = find_collection(".".join(package.split(".")[1:3])), package.split(".")[3:]
                if root:
                    self.add(self._package(package))
                    resources[f"{package.replace('.', '/')}/{name}"] = read_file(os.path.join(root, *inner, name))
        return resources

    def _resolve(self, wanted: _Import, importer: SourceFile, module: str) -> Iterator[SourceFile]:
        name = wanted.name
        if not (name.startswith(f"{CORE_UTILS}.") or _COLLECTION_UTILS.match(name)):
            if wanted.top_level and name.partition(".")[0] in sys.stdlib_module_names:
                self.standard_library.add(name)
            return
        if name in self._looked_up:
            return
        if name.startswith(f"{CORE_UTILS}.six."):  # six makes up its submodules as it runs
            name = f"{CORE_UTILS}.six"
        parent = name.rpartition(".")[0]
        candidates = [name] if parent.endswith(".module_utils") else [name, parent]
        for candidate in candidates:
            if file := self.files.get(candidate) or self._locate(candidate):
                self._looked_up.add(wanted.name)
                yield file
                return
        if wanted.top_level and _really_imports(importer, name):
            raise CallboardError(
                f"Could not find imported module support code for {module}. Looked for ({candidates})",
                Origin(importer.path) if importer.path else None,
                _install_hint(name),
            )

    def _package(self, name: str) -> SourceFile:
        if name == "ansible":
            return SourceFile(name, f"{_EXTEND_PATH}__version__ = {core_version()!r}\n".encode(), is_package=True)
        if name == CORE_UTILS:
            return SourceFile(name, _EXTEND_PATH.encode(), is_package=True)
        return self.files.get(name) or self._locate(name) or SourceFile(name, b"", is_package=True)

    def _locate(self, name: str) -> SourceFile | None:
        if name.startswith(f"{CORE_UTILS}."):
            inner = name.removeprefix(f"{CORE_UTILS}.")
            in_core = _read_from(os.path.join(core_folder() or "", "module_utils"), inner, name)
            for folder in self._user_folders:
                if file := _read_from(folder, inner, name):
                    self.hides_core_file |= in_core is not None
                    return file
            return in_core or _redirect(BUILTIN, inner, name)
        match = _COLLECTION_UTILS.match(name)
        if not match or not match[2] or not (root := find_collection(match[1])):
            return None
        return _redirect(match[1], match[2], name) or _read_from(f"{root}/plugins/module_utils", match[2], name)


def _read_from(folder: str, inner: str, name: str) -> SourceFile | None:
    stem = os.path.join(folder, *inner.split("."))
    for path, is_package in ((os.path.join(stem, "__init__.py"), True), (f"{stem}.py", False)):
        if os.path.isfile(path):
            return SourceFile(name, read_file(path), path, is_package)
    return None


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise CallboardError(f"Cannot read {path}: {error.strerror}.") from error


def _redirect(collection: str, inner: str, name: str) -> SourceFile | None:
    route = routing(collection, "module_utils", inner)
    if "tombstone" in route:
        notice = describe_notice(route["tombstone"], collection, removed=True)
        raise CallboardError(f"module_util {name} has been removed. {notice}")
    if "deprecation" in route:
        notice = describe_notice(route["deprecation"], collection)
        display.deprecated(f"module_util {name} has been deprecated. {notice}")
    target = str(route.get("redirect", ""))
    if target.count(".") < 2:
        return None
    if not target.startswith("ansible_collections."):
        target = "ansible_collections.{}.{}.plugins.module_utils.{}".format(*target.split(".", 2))
    text = f"import sys\nimport {target}\nsys.modules[__name__] = sys.modules[{target!r}]\n"
    return SourceFile(name, text.encode(), is_package=True)


def _install_hint(name: str) -> str:
    match = _COLLECTION_UTILS.match(name)
    if match and not find_collection(match[1]):
        return (
            f"callboard is unable to locate collection {match[1]}. Try `ansible-galaxy collection install {match[1]}`."
        )
    return ""


@cache
def _imports(file: SourceFile) -> tuple[_Import, ...]:
    text = file.text.decode(errors="replace").replace("\r\n", "\n").replace("\\\n", " ")
    found = []
    for word in _IMPORT_WORD.finditer(text):
        line_start = text.rfind("\n", 0, word.start()) + 1
        statement_start = max(line_start, text.rfind(";", line_start, word.start()) + 1)
        match = _IMPORT.search(text, statement_start)
        if match is None or "#" in text[line_start : match.start()]:
            continue
        source = _absolute(match[1], file) if match[1] else ""
        for item in re.sub(r"#.*|[()]", "", match[2]).split(","):
            if re.fullmatch(r"[\w.]+|\*", name := (item.split() or [""])[0]):
                found.append(_Import(f"{source}.{name}" if source else name, match.start() == line_start))
    return tuple(found)


def _absolute(source: str, importer: SourceFile) -> str:
    rest = source.lstrip(".")
    if not (level := len(source) - len(rest)):
        return source
    parts = importer.name.split(".")
    return ".".join([*parts[: len(parts) - level + importer.is_package], *([rest] if rest else [])])


def _really_imports(file: SourceFile, name: str) -> bool:
    try:
        statements = ast.parse(file.text).body
    except (SyntaxError, ValueError):
        return False  # the host's Python has the last word on syntax
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
            prefix = f"{_absolute(source, file)}." if source else ""
            if any(prefix + alias.name == name for alias in node.names):
                return True
    return False
