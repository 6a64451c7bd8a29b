"""The native modules' code for the host."""

from __future__ import annotations

import os

from ...core.agent.bundles import source_bundle
from ...core.plugin_api.connection import Bundle

REMOTE_PACKAGE = "callboard_modules"


def remote_bundle() -> Bundle:
    return source_bundle(REMOTE_PACKAGE, os.path.join(os.path.dirname(__file__), "remote"))
