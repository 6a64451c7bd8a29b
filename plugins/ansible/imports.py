"""What a Python file imports, read without running it."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from msgspec import Struct

from ...core.errors import CallboardError
from ...core.plugin_loader.search import core_folder
from ...core.runtime.file_cache import parse_cached
from ...core.source import Origin

# Other people's files are parsed and compiled here, on threads, where `catch_warnings` is not safe.
warnings.filterwarnings("ignore", category=SyntaxWarning)
_IMPORT_LINE = re.compile(rb"\n( *)((?:from [\w.]+ +import|import) (?:[^\n(#\\]|\\\n)*(?:\((?:#.*|[^)#])*\))?)")


class SourceFile(Struct, frozen=True):
    name: str  # as it is imported
    text: bytes
    path: str | None = None  # None for a file that is made up here
    is_package: bool = False

    @property
    def archive_path(self) -> str:
        return self.name.replace(".", "/") + ("/__init__.py" if self.is_package else ".py")

    def absolute(self, written: str) -> str:
        """The full name for one that this file writes, perhaps with leading dots."""
        rest = written.lstrip(".")
        levels = len(written) - len(rest)
        if levels == 0:
            return written
        package = self.name if self.is_package else self.name.rpartition(".")[0]
        base = package.rsplit(".", levels - 1)[0]
        return f"{base}.{rest}" if rest else base


class Dependencies(Struct):
    """Names are as written. The last part of an imported one may be a module, or something inside one."""

    required: list[str]  # imported at the top level
    optional: list[str]  # imported inside a function, a `try` or the like
    embedded: list[tuple[str, str]]  # the package and the file name of each `EmbedManager.embed`


@cache
def dependencies(file: SourceFile) -> Dependencies:
    try:
        if file.path is None:
            return _parse(file.text)
        if file.path.startswith(f"{core_folder()}{os.sep}") and b".embed(" not in file.text:
            return _scan(file.text)
        return parse_cached(file.path, _parse, Dependencies, "imports-1")
    except OSError as error:
        raise CallboardError(f"Cannot read {file.path}: {error.strerror}.") from error
    except (SyntaxError, ValueError) as error:
        origin = Origin(file.path, getattr(error, "lineno", None) or 1) if file.path else None
        raise CallboardError(f"{file.name} is not valid Python: {getattr(error, 'msg', error)}.", origin) from error


def _scan(text: bytes) -> Dependencies:
    """For ansible-core's own files, where each import begins a line. It takes a tenth of the time of `_parse`."""
    found = Dependencies(required=[], optional=[], embedded=[])
    for indentation, statement in _IMPORT_LINE.findall(b"\n" + text):
        with suppress(SyntaxError):  # a sentence in a docstring
            names = _imported_names(ast.parse(statement).body[0])
            (found.optional if indentation else found.required).extend(names)
    return found


def _parse(text: bytes) -> Dependencies:
    tree = ast.parse(text)
    found = Dependencies(required=[], optional=[], embedded=[])
    for statement in tree.body:
        found.required.extend(_imported_names(statement))
        for inner in _inner_statements(statement):
            found.optional.extend(_imported_names(inner))
        if b".embed(" in text and isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
            found.embedded.extend(_embedded_files(statement))
    return found


def _inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Expressions hold no imports, and leaving them out makes this far quicker than `ast.walk`."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for inner in getattr(node, field, ()):
            yield inner
            yield from _inner_statements(inner)


def _imported_names(statement: ast.AST) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        prefix = "." * statement.level
        if statement.module:
            prefix += f"{statement.module}."
        return [prefix + alias.name for alias in statement.names]
    return []


def _embedded_files(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(attr="embed"), [ast.Constant(str(package)), ast.Constant(str(name))]):
                if "/" not in name:
                    yield package, name
