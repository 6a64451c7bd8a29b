"""Our changes to how Jinja reads a template and turns it into Python."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeGuard

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.idtracking import VAR_LOAD_RESOLVE
from jinja2.lexer import TOKEN_STRING, TOKEN_VARIABLE_BEGIN, Lexer, Token

from .values import looks_like_template

_RAW_STRING = "raw_string"


class RawStringLexer(Lexer):
    """In a playbook's `{{ }}`, a backslash in a string stands for itself: YAML has had its turn at escapes.

    Strings there get a token type that Jinja does not know, and so does not unescape.
    """

    def __init__(self, environment: jinja2.Environment) -> None:
        super().__init__(environment)
        rules = self.rules[TOKEN_VARIABLE_BEGIN]
        for position, rule in enumerate(rules):
            if rule.tokens == TOKEN_STRING:
                rules[position] = rule._replace(tokens=_RAW_STRING)

    def wrap(
        self, stream: Iterable[tuple[int, str, str]], name: str | None = None, filename: str | None = None
    ) -> Iterator[Token]:
        for token in super().wrap(stream, name, filename):
            if token.type == _RAW_STRING:
                unquoted = token.value[1:-1]
                yield Token(token.lineno, TOKEN_STRING, unquoted.replace("\n", self.newline_sequence))
            else:
                yield token


class NativeCodeGenerator(CodeGenerator):
    """Its code yields values, not their text, and hands literals and each turn of a loop to our environment."""

    _only_reached: frozenset[str] = frozenset()  # the variables that stand nowhere but at the start of a path

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        if not any(map(node.find, (nodes.Import, nodes.FromImport, nodes.Macro))):  # those bind names with no Name
            uses = Counter(name.name for name in node.find_all(nodes.Name))
            steps = filter(_is_step, node.find_all((nodes.Getattr, nodes.Getitem)))
            uses.subtract(step.node.name for step in steps if isinstance(step.node, nodes.Name))
            self._only_reached = frozenset(name for name, others in uses.items() if not others)
        super().visit_Template(node, frame)

    def enter_frame(self, frame: Frame) -> None:
        loads = frame.symbols.loads
        for target, (action, name) in loads.items():
            if action == VAR_LOAD_RESOLVE and name in self._only_reached:
                self.writeline(f"{target} = {self.get_context_ref()}.resolve_unread({name!r})")
            else:
                frame.symbols.loads = {target: (action, name)}
                super().enter_frame(frame)
        frame.symbols.loads = loads

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self._write_through("read", self._write_path, node, frame)

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        if _is_step(node):
            self._write_through("read", self._write_path, node, frame)
        else:
            super().visit_Getitem(node, frame)

    def _write_path(self, node: nodes.Expr, frame: Frame) -> None:
        if not _is_step(node):
            self.visit(node, frame)
            return
        is_attribute = isinstance(node, nodes.Getattr)
        self.write(f"environment.reach_{'attribute' if is_attribute else 'item'}(")
        self._write_path(node.node, frame)
        self.write(", ")
        self.visit(nodes.Const(node.attr) if isinstance(node, nodes.Getattr) else node.arg, frame)
        self.write(")")

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        if not isinstance(node, nodes.TemplateData):
            raise nodes.Impossible
        return node.data

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write("(")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        self.write(")")

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        node.body.insert(0, nodes.ExprStmt(nodes.EnvironmentAttribute("not_cancelled"), lineno=node.lineno))
        super().visit_For(node, frame)

    def visit_List(self, node: nodes.List, frame: Frame) -> None:
        self._write_through("literal_list", super().visit_List, node, frame)

    def visit_Dict(self, node: nodes.Dict, frame: Frame) -> None:
        self._write_through("literal_dict", super().visit_Dict, node, frame)

    def visit_Const(self, node: nodes.Const, frame: Frame) -> None:
        if isinstance(node.value, str) and looks_like_template(node.value):
            self._write_through("embedded", super().visit_Const, node, frame)
        else:
            super().visit_Const(node, frame)

    def _write_through(self, method: str, write: Callable[[Any, Frame], None], node: nodes.Expr, frame: Frame) -> None:
        """Write an expression as the argument of one of the environment's methods."""
        self.write(f"environment.{method}(")
        write(node, frame)
        self.write(")")


def _is_step(node: nodes.Node) -> TypeGuard[nodes.Getattr | nodes.Getitem]:
    """Of a path such as `a.b[c]`."""
    return isinstance(node, nodes.Getattr) or (
        isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Slice)
    )
