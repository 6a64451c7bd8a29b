"""Tests of a registered result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.values import state


def _checked(result: Any, test: str) -> Mapping[str, Any]:
    if not isinstance(result, Mapping):
        raise TemplateError(f"The '{test}' test expects a dictionary, such as a registered result.")
    return result


def failed(result: Any) -> bool:
    return bool(_checked(result, "failed").get("failed"))


def succeeded(result: Any) -> bool:
    return not failed(result)


def unreachable(result: Any) -> bool:
    return bool(_checked(result, "unreachable").get("unreachable"))


def reachable(result: Any) -> bool:
    return not unreachable(result)


def skipped(result: Any) -> bool:
    return bool(_checked(result, "skipped").get("skipped"))


def timedout(result: Any) -> bool:
    details = _checked(result, "timedout").get("timedout")
    return bool(details and details.get("period"))


def changed(result: Any) -> bool:
    if "changed" in _checked(result, "changed"):
        return bool(result["changed"])
    items = result.get("results")
    return isinstance(items, list) and any(isinstance(item, Mapping) and item.get("changed") for item in items)


def started(result: Any) -> bool:
    return _async_state(result, "started")


def finished(result: Any) -> bool:
    return _async_state(result, "finished")


def _async_state(result: Any, key: str) -> bool:
    if key in _checked(result, key):
        return bool(result[key])
    display.warn(f"This is not the result of an async job, so it counts as {key}.", state.origin)
    return True
