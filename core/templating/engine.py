"""Compile templates and expressions once, and run them. Whatever goes wrong comes back as a marker."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from traceback import walk_tb
from typing import Any, cast

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser

from ..errors import CallboardError, LimitError, TemplateError, suggest
from ..source import Origin, SourceStr
from ..vault import VaultLockedError
from .environment import Environment, Template, join_output
from .includes import IncludeLoader
from .markers import Failure, place_in_file, presentable
from .plugin_calls import missing_plugin
from .rendering import TemplateScope, too_deep
from .values import HEADER, MarkerUsedError, looks_like_template, state

Options = tuple[tuple[str, Any], ...]

_OPTION_TYPES: dict[str, Any] = {
    "block_start_string": str,
    "block_end_string": str,
    "variable_start_string": str,
    "variable_end_string": str,
    "comment_start_string": str,
    "comment_end_string": str,
    "line_statement_prefix": str | None,
    "line_comment_prefix": str | None,
    "trim_blocks": bool,
    "lstrip_blocks": bool,
    "newline_sequence": str,
    "keep_trailing_newline": bool,
}
_STARTS = {"block_start_string": "{%", "variable_start_string": "{{", "comment_start_string": "{#"}


def render_text(scope: TemplateScope, text: SourceStr, options: Options | None = None) -> Any:
    """Render a playbook's template, or, with options, a file's."""
    if options is not None and not _has_markup(text, dict(options)):
        return str(text)  # as it is, line ends and all
    return _run(scope, text, partial(_render, options=options))


def evaluate(scope: TemplateScope, expression: SourceStr, *, conditional: bool = False) -> Any:
    return _run(scope, expression, partial(_evaluate, conditional=conditional))


def _has_markup(text: str, options: Mapping[str, Any]) -> bool:
    return text.startswith(HEADER) or any(str(options.get(key, start)) in text for key, start in _STARTS.items())


def _render(scope: TemplateScope, text: SourceStr, options: Options | None) -> Any:
    template, newline = _compile_template(text, options, scope.templar.settings.jinja2_extensions)
    result = join_output(template.run(scope))
    if text[-1:] == "\n" and isinstance(result, str):
        # Jinja drops a final newline, and so does trim_blocks after a final tag. They are put back.
        lost = (len(text) - len(text.rstrip("\n"))) - (len(result) - len(result.rstrip("\n")))
        if lost > 0:
            return result + newline * lost
    return result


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
    origin = source.origin
    if origin and not origin.line and not isinstance(error, jinja2.TemplateSyntaxError):
        origin = place_in_file(reversed(list(walk_tb(error.__traceback__))))
    if isinstance(error, CallboardError):
        error.origin = origin if error.origin in (None, source.origin) else error.origin
        return error
    if not isinstance(error, jinja2.TemplateSyntaxError):
        if isinstance(error, jinja2.TemplateNotFound):
            return TemplateError(f"Error rendering template: {error.message}", origin)
        hint = missing_plugin(str(error)) if isinstance(error, jinja2.TemplateRuntimeError) else ""
        return TemplateError(presentable(f"Error rendering template: {error}"), origin, hint)
    if error.filename:
        origin = Origin(error.filename, error.lineno)
    elif origin and not origin.line and os.path.isfile(origin.path):
        origin = Origin(origin.path, error.lineno + source.startswith(HEADER))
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
    chosen = dict(options or ())
    final_newline = chosen.get("newline_sequence", "\n")  # Ansible takes no notice of the header for this
    if has_header := text.startswith(HEADER):
        header, ended, text = text.partition("\n")
        if not ended:
            raise TemplateError(f"Missing newline after '{HEADER}' override.")
        chosen.update(_parse_header(header.removeprefix(HEADER)))
    _check_options(chosen)
    environment = _environment(tuple(sorted(chosen.items())), extensions, options is None)
    template = cast(Template, environment.from_string(str(text)))
    template.is_file, template.header_lines = options is not None, int(has_header)
    return template, final_newline


@lru_cache(maxsize=4096)
def _compile_expression(expression: str, conditional: bool) -> Template:
    environment = _expression_environment(conditional)
    try:
        parser = Parser(environment, str(expression), state="variable")
        tree = parser.parse_expression()
        if not parser.stream.eos:
            raise jinja2.TemplateSyntaxError("chunk after expression", parser.stream.current.lineno)
        tree.set_environment(environment)
        return cast(Template, environment.from_string(nodes.Template([nodes.Output([tree], lineno=1)], lineno=1)))
    except jinja2.TemplateSyntaxError as error:
        cause = f": {error.message}"
        if looks_like_template(expression):
            cause = f". Template delimiters are not supported in expressions{cause}"
        raise TemplateError(presentable(f"Syntax error in expression{cause}"), None, missing_plugin(cause)) from None


def _parse_header(header: str) -> dict[str, Any]:
    options = {}
    for pair in header.split(","):
        if not pair.strip():
            raise TemplateError(f"Empty '{HEADER}' override pair not allowed.")
        key, separated, value = (part.strip() for part in pair.partition(":"))
        if not separated:
            raise TemplateError(f"Missing key-value separator `:` in '{HEADER}' override pair {pair!r}.")
        try:
            options[key] = ast.literal_eval(value)
        except (ValueError, SyntaxError):
            raise TemplateError(f"Invalid value {value!r} for '{HEADER}' override key {key!r}.") from None
    return options


def _check_options(options: Mapping[str, Any]) -> None:
    for key, value in options.items():
        if key not in _OPTION_TYPES:
            raise TemplateError(f"Invalid '{HEADER}' override key {key!r}.", None, suggest(key, _OPTION_TYPES))
        if not isinstance(value, _OPTION_TYPES[key]):
            raise TemplateError(f"The template option {key!r} cannot be {value!r}.")
    if options.get("newline_sequence", "\n") not in ("\n", "\r", "\r\n"):
        raise TemplateError("newline_sequence needs to be one of: \\n, \\r or \\r\\n")
    if len({options.get(key, start) for key, start in _STARTS.items()}) < len(_STARTS):
        raise TemplateError("Block, variable and comment start strings must be different.")
