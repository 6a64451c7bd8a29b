"""The first code to run on a host: it makes bundles importable from memory, then starts the agent."""

from __future__ import annotations

import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

    from .messages import AgentConfig


class BundleImporter:
    """A module is its source, or its bytecode when the controller runs the same version of Python."""

    def __init__(self) -> None:
        self.modules: dict[str, str | bytes] = {}
        self.data: dict[str, bytes] = {}

    def install(self, message: bytes) -> None:
        key, modules, data = marshal.loads(message)
        self.modules.update(modules)
        self.data[key] = data

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = name + ".__init__" in self.modules
        if not is_package and name not in self.modules:
            return None
        spec_type: Any = type(sys.__spec__)  # ModuleSpec, without the time that importing importlib takes
        spec: ModuleSpec = spec_type(name, self, is_package=is_package)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.get_code(module.__name__), module.__dict__)

    def get_code(self, name: str) -> CodeType:
        content = self._content(name)
        if isinstance(content, str):
            return compile(content, name.replace(".", "/") + ".py", "exec", dont_inherit=True)
        code: CodeType = marshal.loads(content)
        return code

    def get_source(self, name: str) -> str | None:
        content = self._content(name)
        return content if isinstance(content, str) else None

    def _content(self, name: str) -> str | bytes:
        return self.modules.get(name + ".__init__", self.modules.get(name, ""))


def start(modules: dict[str, str | bytes], config: AgentConfig, package: str = "callboard_agent") -> None:
    # `python -c` puts the working directory first, where anyone's json.py might lie.
    sys.path[:] = [directory for directory in sys.path if directory]
    importer = BundleImporter()
    importer.modules.update(modules)
    sys.meta_path.insert(0, importer)
    __import__(f"{package}.main", fromlist=["main"]).main(importer, config)
