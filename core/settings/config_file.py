"""Finds and reads `ansible.cfg`."""

from __future__ import annotations

import configparser
import os
import stat
from collections.abc import Callable, Mapping

from ..errors import CallboardError, OptionsError
from ..source import Origin
from ..values.decoding import decode_text
from .values import absolute_path

_NAME = "ansible.cfg"


def find_config_file(environment: Mapping[str, str], warn: Callable[[str], None]) -> str | None:
    """The first that can be read of ANSIBLE_CONFIG, this directory's, the user's and the system's."""
    named = environment.get("ANSIBLE_CONFIG")
    if named is not None:
        path = absolute_path(named)
        if os.path.isdir(path):
            path = os.path.join(path, _NAME)
        if _is_readable(path):
            return path
        if named:
            warn(f"ANSIBLE_CONFIG names {path}, which cannot be read, so it is ignored.")
    here = os.path.abspath(_NAME)
    if _is_readable(here):
        # Anyone could have put it there, and it can name programs to run.
        if not os.stat(os.curdir).st_mode & stat.S_IWOTH:
            return here
        warn(f"{here} is ignored, because it is in a world writable directory. Set ANSIBLE_CONFIG to use it anyway.")
    for path in (absolute_path(f"~/.{_NAME}"), f"/etc/ansible/{_NAME}"):
        if _is_readable(path):
            return path
    return None


def read_config_file(path: str) -> dict[tuple[str, str], str]:
    """Each (section, key) and its text. The keys of [DEFAULT] appear in every section."""
    try:
        with open(path, "rb") as file:
            text = decode_text(file.read(), path)
    except OSError as error:
        raise OptionsError(f"The config file {path} cannot be read: {error.strerror}.") from None
    except CallboardError as error:
        raise OptionsError(error.message, error.origin, error.hint) from None

    def invalid(cause: str, line: int | None) -> OptionsError:
        return OptionsError(f"The config file is not valid: {cause}.", Origin(path, line or 0))

    parser = configparser.ConfigParser(inline_comment_prefixes=(";",), interpolation=None)
    try:
        parser.read_file(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), path)
    except configparser.MissingSectionHeaderError as error:
        raise invalid("this line needs a section above it, such as [defaults]", error.lineno) from None
    except configparser.DuplicateOptionError as error:
        raise invalid(f"'{error.option}' is set twice in [{error.section}]", error.lineno) from None
    except configparser.DuplicateSectionError as error:
        raise invalid(f"the section [{error.section}] appears twice", error.lineno) from None
    except configparser.ParsingError as error:
        raise invalid("expected 'key = value' or '[section]'", error.errors[0][0]) from None
    return {(section, key): value for section in parser.sections() for key, value in parser.items(section)}


def _is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)
