"""Compile templates and expressions once, and run them. Whatever goes wrong comes back as a marker."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache, partial
from traceback import walk_tb
from typing import Any, cast

import jinja2
from jinja2 import nodes
from jinja2.lexer import TOKEN_EOF, describe_token
from jinja2.parser import Parser

from ..errors import CallboardError, LimitError, TemplateError
from ..source import Origin, SourceStr
from ..vault import VaultLockedError
from .environment import Environment, Template, join_output
from .includes import IncludeLoader
from .markers import Failure, place_in_file, presentable
from .plugin_calls import missing_plugin
from .rendering import TemplateScope, too_deep
from .syntax import check_options, has_markup, split_header
from .values import HEADER, MarkerUsedError, looks_like_template, state

Options = tuple[tuple[str, Any], ...]


def render_text(scope: TemplateScope, text: SourceStr, options: Options | None = None) -> Any:
    """Render a playbook's template, or, with options, a file's."""
    if options is not None and not has_markup(text, dict(options)):
        return str(text)  # as it is, line ends and all
    return _run(scope, text, partial(_render, options=options))


def evaluate(scope: TemplateScope, expression: SourceStr, *, conditional: bool = False) -> Any:
    return _run(scope, expression, partial(_evaluate, conditional=conditional))


def _render(scope: TemplateScope, text: SourceStr, options: Options | None) -> Any:
    template, newline = _compile_template(text, options, scope.templar.settings.jinja2_extensions)
    result = join_output(template.run(scope))
    if text.endswith("\n") and isinstance(result, str):
        # Jinja drops a final newline, and so does trim_blocks after a final tag. They are put back.
        lost = _final_newlines(text) - _final_newlines(result)
        if lost > 0:
            return result + newline * lost
    return result


def _final_newlines(text: str) -> int:
    return len(text) - len(text.rstrip("\n"))


def _evaluate(scope: TemplateScope, expression: SourceStr, conditional: bool) -> Any:
    template = _compile_expression(expression, conditional)
    return next(template.run(scope))


def _run(scope: TemplateScope, source: SourceStr, action: Callable[[TemplateScope, SourceStr], Any]) -> Any:
    outer = state.scope, state.origin, state.strict
    state.scope, state.origin, state.strict = scope, source.origin, False
    try:
        return action(scope, source)
    except MarkerUsedError as used:
        return used.marker
    except (LimitError, VaultLockedError):
        raise
    except RecursionError:
        raise too_deep(source) from None
    except Exception as error:  # a template runs arbitrary Python operations
        return Failure(_explain(error, source))
    finally:
        state.scope, state.origin, state.strict = outer


def _explain(error: Exception, source: SourceStr) -> CallboardError:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return _explain_syntax(error, source)
    origin = source.origin
    if origin and not origin.line:
        origin = place_in_file(reversed(list(walk_tb(error.__traceback__))))
    if isinstance(error, CallboardError):
        if error.origin in (None, source.origin):
            error.origin = origin
        return error
    if isinstance(error, jinja2.TemplateNotFound):
        return TemplateError(f"Error rendering template: {error.message}", origin)
    hint = missing_plugin(str(error)) if isinstance(error, jinja2.TemplateRuntimeError) else ""
    return TemplateError(presentable(f"Error rendering template: {error}"), origin, hint)


def _explain_syntax(error: jinja2.TemplateSyntaxError, source: SourceStr) -> TemplateError:
    origin = source.origin
    if error.filename:
        origin = Origin(error.filename, error.lineno)
    elif origin and not origin.line and os.path.isfile(origin.path):
        header_lines = 1 if source.startswith(HEADER) else 0
        origin = Origin(origin.path, error.lineno + header_lines)
    message = presentable(f"Syntax error in template: {error.message}")
    return TemplateError(message, origin, missing_plugin(error.message or ""))


@lru_cache(maxsize=128)
def _environment(options: Options, extensions: tuple[str, ...], literal_backslashes: bool) -> Environment:
    return Environment(
        literal_backslashes=literal_backslashes, extensions=extensions, loader=IncludeLoader(), **dict(options)
    )


@lru_cache(maxsize=2)
def _expression_environment(conditional: bool) -> Environment:
    return Environment(literal_backslashes=False, conditional=conditional)


@lru_cache(maxsize=4096)
def _compile_template(text: str, options: Options | None, extensions: tuple[str, ...]) -> tuple[Template, str]:
    """The template, and the line end with which to restore a final one: a header has no say in that."""
    is_file = options is not None
    from_task = dict(options or ())
    from_header, body = split_header(str(text))
    chosen = from_task | from_header
    check_options(chosen)
    environment = _environment(tuple(sorted(chosen.items())), extensions, literal_backslashes=not is_file)
    template = cast(Template, environment.from_string(body))
    template.is_file = is_file
    template.header_lines = 1 if from_header else 0
    return template, from_task.get("newline_sequence", "\n")


class _ExpressionParser(Parser):
    """Reads a bare expression as a template that prints it."""

    def subparse(self, end_tokens: tuple[str, ...] | None = None) -> list[nodes.Node]:
        printed = nodes.Output([self.parse_expression()], lineno=1)
        if self.stream.current.type != TOKEN_EOF:
            self.fail(f"unexpected {describe_token(self.stream.current)!r} after the end of the expression")
        return [printed]


@lru_cache(maxsize=4096)
def _compile_expression(expression: str, conditional: bool) -> Template:
    environment = _expression_environment(conditional)
    try:
        tree = _ExpressionParser(environment, str(expression), state="variable").parse()
        return cast(Template, environment.from_string(tree))
    except jinja2.TemplateSyntaxError as error:
        message = f"Syntax error in expression: {error.message}"
        if looks_like_template(expression):
            message += ". An expression is written without template delimiters."
        raise TemplateError(presentable(message), hint=missing_plugin(message)) from None
