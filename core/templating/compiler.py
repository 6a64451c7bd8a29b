"""Our changes to how Jinja reads a template and turns it into Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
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

    def _write_through(
        self, method: str, write_literal: Callable[[Any, Frame], None], node: nodes.Literal, frame: Frame
    ) -> None:
        """Write a literal as the argument of one of the environment's methods."""
        self.write(f"environment.{method}(")
        write_literal(node, frame)
        self.write(")")
