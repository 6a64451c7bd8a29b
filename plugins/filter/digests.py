"""Hashes and UUIDs."""

from __future__ import annotations

import hashlib
import uuid
from typing import Any

from ...core.errors import TemplateError
from .text import as_bytes, as_text

_ANSIBLE_NAMESPACE = "361E6D51-FAEC-444A-9079-341386DA8E2E"


def hex_digest(data: Any, hashtype: str = "sha1") -> str:
    return hashlib.new(hashtype, as_bytes(data)).hexdigest()


def checksum(data: Any) -> str:
    return hex_digest(data, "sha1")


def md5(data: Any) -> str:
    return hex_digest(data, "md5")


def to_uuid(string: Any, namespace: Any = _ANSIBLE_NAMESPACE) -> str:
    try:
        space = uuid.UUID(str(namespace))
    except ValueError as error:
        raise TemplateError(f"Invalid value for the namespace, since '{namespace}' is not a UUID: {error}") from error
    return str(uuid.uuid5(space, as_text(string)))
