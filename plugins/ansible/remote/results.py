"""Turns what a module printed into its result, with warnings, deprecations and errors as plain data."""

from __future__ import annotations

import json
import re
from typing import Any

NO_TRACEBACK = "(traceback unavailable)"
_HIDDEN_VALUE = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
_RESERVED_KEYS = ("add_host", "add_group")
_EXPECTED_INTERNAL_KEYS = ("_ansible_suppress_tmpdir_delete",)
_ESCAPED_BYTE = re.compile(r"\\ud[c-f]", re.IGNORECASE)


def read_result(stdout: bytes, stderr: bytes, status: int, secrets: list[str]) -> dict[str, Any]:
    """`secrets` are the module's no_log values. Those that only its result names are added to the list."""
    text = stdout.decode(errors="surrogateescape")
    try:
        result, junk = _find_object(text)
    except ValueError as error:
        result = {
            "failed": True,
            "msg": f"The module gave no usable result: {error}.",
            "module_stdout": stdout.decode(errors="replace"),
            "module_stderr": stderr.decode(errors="replace"),
            "rc": status,
            "exception": NO_TRACEBACK,
        }
        return _hide_all(result, secrets)
    may_hold_bytes = not text.isascii() or _ESCAPED_BYTE.search(text)
    problem = _encoding_problem(result) if may_hold_bytes else ""
    if problem:
        message = f"Task failed: The module's result holds text that is not valid UTF8: {problem}"
        return {"failed": True, "msg": message, "exception": NO_TRACEBACK}
    # Newer modules leave the hiding to the controller, and a crash always bypasses it.
    unhidden = result.pop("_ansible_new_secrets", None)
    secrets.extend(value for value in unhidden or () if isinstance(value, str))
    must_hide = unhidden or result.get("failed")
    result = _normalised(result, junk)
    if '"_ansible_' in text:
        _drop_internal_keys(result)
    return _hide_all(result, secrets) if must_hide else result


def _find_object(text: str) -> tuple[dict[str, Any], str]:
    """The JSON object among whatever else was printed, and the text that follows it."""
    start = re.search(r"^[ \t\r]*\{", text, re.MULTILINE)
    if start is None:
        raise ValueError("it printed no JSON object")
    if "}" not in text[start.end() :]:
        raise ValueError("its JSON object has no end")
    try:
        result, end = json.JSONDecoder().raw_decode(text, start.end() - 1)
    except RecursionError:
        raise ValueError("it is nested past the limit") from None
    junk = text[end:].strip()
    if re.search(r"\}[ \t\r]*$", junk, re.MULTILINE):
        raise ValueError("it printed two results")
    return result, junk.encode(errors="replace").decode()


def _encoding_problem(result: dict[str, Any]) -> str:
    try:
        json.dumps(result, ensure_ascii=False).encode()
    except UnicodeError as error:
        return str(error)
    return ""


def _normalised(printed: dict[str, Any], junk: str) -> dict[str, Any]:
    """Each key is kept, renamed, flattened or dropped."""
    result: dict[str, Any] = {}
    ours = [f"The module printed more after its result: {junk}"] if junk else []
    for key, value in printed.items():
        if key in ("warnings", "deprecations", "exception", *_EXPECTED_INTERNAL_KEYS):
            continue
        if key in _RESERVED_KEYS or key.startswith("_ansible_"):
            ours.append(f"A module may not return '{key}', so it is dropped. Its value was: {value}")
        elif key == "results" and not isinstance(value, list):  # it would be taken for a loop's
            ours.append("The module's 'results' is not a list, so it is given as 'ansible_module_results'.")
            result["ansible_module_results"] = value
        else:
            result[key] = value
    notices = {
        "warnings": ours + [_message(entry) for entry in _as_list(printed.get("warnings"))],
        "deprecations": [_deprecation(entry) for entry in _as_list(printed.get("deprecations"))],
    }
    result.update({key: entries for key, entries in notices.items() if entries})
    result.update(_error_fields(printed))
    return result


def _error_fields(printed: dict[str, Any]) -> dict[str, Any]:
    """A module gives its `exception` as text, as a structure, or not at all."""
    error = printed.get("exception")
    if not error:
        return {"exception": NO_TRACEBACK} if printed.get("failed") else {}
    if not isinstance(error, dict):
        return {"exception": str(error)}
    return {
        "exception": str(_event(error).get("formatted_traceback") or NO_TRACEBACK),
        "msg": printed.get("msg", f"Task failed: Module failed: {_message(error)}"),
    }


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _event(entry: dict[str, Any]) -> dict[str, Any]:
    event = entry.get("event", entry)
    return event if isinstance(event, dict) else {}


def _message(entry: Any) -> str:
    """A message with its causes and its advice."""
    if not isinstance(entry, dict):
        return str(entry)
    event = _event(entry)
    text = str(event.get("msg", entry))
    chain = event.get("chain")
    if isinstance(chain, dict) and chain.get("follow", True):
        cause = _message(chain)
        text = text if text.endswith(cause) else f"{text.rstrip('. ')}: {cause}"
    return f"{text} {event['help_text']}" if event.get("help_text") else text


def _deprecation(entry: Any) -> dict[str, Any]:
    details = entry if isinstance(entry, dict) else {}
    flat = {"msg": _message(entry), "collection_name": details.get("collection_name")}
    flat.update({key: details[key] for key in ("version", "date") if details.get(key)})
    deprecator = details.get("deprecator")
    if isinstance(deprecator, dict):
        name = deprecator.get("resolved_name")
        kind = deprecator.get("type")
        if isinstance(kind, dict):
            kind = kind.get("value")
        flat["collection_name"] = ".".join(str(name).split(".")[:2]) if name else name
        flat["deprecator"] = {"resolved_name": name, "type": kind}
    return flat


def _drop_internal_keys(value: Any) -> None:
    """A module that echoes its arguments includes the internal ones."""
    if isinstance(value, dict):
        for key in [key for key in value if key.startswith("_ansible_")]:
            del value[key]
        _drop_internal_keys(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            _drop_internal_keys(item)


def _hide_all(result: dict[str, Any], secrets: list[str]) -> dict[str, Any]:
    longest_first = sorted(filter(None, secrets), key=len, reverse=True)
    return {key: hide(value, longest_first) for key, value in result.items()} if longest_first else result


def hide(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: hide(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [hide(item, secrets) for item in value]
    if not isinstance(value, str) or value in (_HIDDEN_VALUE, NO_TRACEBACK):
        return value
    if value in secrets:
        return _HIDDEN_VALUE
    for secret in secrets:
        value = value.replace(secret, "********")
    return value
