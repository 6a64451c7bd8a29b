"""Finds the files of `{% include %}`, `{% import %}` and `{% extends %}`."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

import jinja2
from jinja2.loaders import split_template_path

from .files import read_template
from .values import state


class IncludeLoader(jinja2.BaseLoader):
    """The directories are the current templar's, so that all hosts and roles can share one environment."""

    def load(self, environment: jinja2.Environment, name: str, globals: Any = None) -> jinja2.Template:
        assert state.scope is not None
        templar = state.scope.templar
        directories = templar.include_path or (templar.loader.basedir,)
        for directory in directories:
            path = os.path.join(directory, *split_template_path(name))
            if os.path.isfile(path):
                return _compile(environment, read_template(templar.loader, path, decrypt=False), str(name), path)
        searched = ", ".join(repr(str(directory)) for directory in dict.fromkeys(directories))
        raise jinja2.TemplateNotFound(name, f"{str(name)!r} not found in search path: {searched}")


@lru_cache(maxsize=512)
def _compile(environment: jinja2.Environment, text: str, name: str, path: str) -> jinja2.Template:
    code = environment.compile(text, name, path)
    return environment.template_class.from_code(environment, code, environment.make_globals(None))
