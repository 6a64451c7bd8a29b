"""Turns what a module printed into its result, with warnings, deprecations and errors as plain data."""

from __future__ import annotations

import json
import re
from typing import Any

NO_TRACEBACK = "(traceback unavailable)"
_HIDDEN_VALUE = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
_RESERVED_KEYS = ("add_host", "add_group")
_ESCAPED_BYTE = re.compile(r"\\ud[c-f]", re.IGNORECASE)


def read_result(stdout: bytes, stderr: bytes, status: int, secrets: list[str]) -> dict[str, Any]:
    """`secrets` are the module's no_log values. Those that only its result names are added to the list."""
    text = stdout.decode(errors="surrogateescape")
    try:
        result, junk = _find_object(text)
    except ValueError as error:
        result = {
            "failed": True,
            "msg": f"Module result deserialization failed: {error}",
            "module_stdout": stdout.decode(errors="replace"),
            "module_stderr": stderr.decode(errors="replace"),
            "rc": status,
            "exception": NO_TRACEBACK,
        }
        return _hide_all(result, secrets)
    if (not text.isascii() or _ESCAPED_BYTE.search(text)) and (problem := _encoding_problem(result)):
        message = f"Task failed: Refusing to deserialize an invalid UTF8 string value: {problem}"
        return {"failed": True, "msg": message, "exception": NO_TRACEBACK}
    # Newer modules leave the hiding to the controller, and a crash always bypasses it.
    unhidden = result.pop("_ansible_new_secrets", None)
    secrets.extend(value for value in unhidden or () if isinstance(value, str))
    must_hide = unhidden or result.get("failed")
    _flatten_messages(result, [f"Module invocation had junk after the JSON data: {junk}"] if junk else [])
    if '"_ansible_' in text:
        _drop_internal_keys(result)
    return _hide_all(result, secrets) if must_hide else result


def _find_object(text: str) -> tuple[dict[str, Any], str]:
    """The JSON object among whatever else was printed, and the text that follows it."""
    start = re.search(r"^[ \t\r]*\{", text, re.MULTILINE)
    if start is None:
        raise ValueError("No start of json char found")
    if "}" not in text[start.end() :]:
        raise ValueError("No end of json char found")
    try:
        result, end = json.JSONDecoder().raw_decode(text, start.end() - 1)
    except RecursionError:
        raise ValueError("it is nested past the limit") from None
    junk = text[end:].strip()
    if re.search(r"\}[ \t\r]*$", junk, re.MULTILINE):
        raise ValueError("Extra data")  # two results: nobody can say which one counts
    return result, junk.encode(errors="replace").decode()


def _encoding_problem(result: dict[str, Any]) -> str:
    try:
        json.dumps(result, ensure_ascii=False).encode()
    except UnicodeError as error:
        return str(error)
    return ""


def _flatten_messages(result: dict[str, Any], warnings: list[str]) -> None:
    result.pop("_ansible_suppress_tmpdir_delete", None)
    if "results" in result and not isinstance(result["results"], list):
        result["ansible_module_results"] = result.pop("results")
        warnings.append("Found internal 'results' key in module return, renamed to 'ansible_module_results'.")
    for key in [key for key in result if key.startswith("_ansible_") or key in _RESERVED_KEYS]:
        warnings.append(f"Removed unexpected internal key in module return: {key} = {result.pop(key)}")
    warnings.extend(_message(entry) for entry in _as_list(result.pop("warnings", None)))
    deprecations = [_deprecation(entry) for entry in _as_list(result.pop("deprecations", None))]
    exception = result.pop("exception", None)
    if warnings:
        result["warnings"] = warnings
    if deprecations:
        result["deprecations"] = deprecations
    if exception or result.get("failed"):
        result["exception"] = NO_TRACEBACK
    if isinstance(exception, dict):
        result.setdefault("msg", "Task failed: Module failed: " + _message(exception))
        exception = _event(exception).get("formatted_traceback")
    if exception:
        result["exception"] = str(exception)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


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
    if isinstance(deprecator := details.get("deprecator"), dict):
        name, kind = deprecator.get("resolved_name"), deprecator.get("type")
        flat["collection_name"] = name and ".".join(str(name).split(".")[:2])
        flat["deprecator"] = {"resolved_name": name, "type": kind.get("value") if isinstance(kind, dict) else kind}
    return flat


def _drop_internal_keys(value: Any) -> None:
    """A module that echoes its arguments includes the internal ones."""
    if isinstance(value, dict):
        for key in [key for key in value if key.startswith("_ansible_")]:
            del value[key]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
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
