"""Tests that need root or a real sshd are skipped without them, unless CALLBOARD_TESTS_NEED_ROOT=1."""

import os

import pytest


def unavailable(reason):
    if os.environ.get("CALLBOARD_TESTS_NEED_ROOT") == "1":
        pytest.fail(f"{reason}, and CALLBOARD_TESTS_NEED_ROOT=1 forbids skipping it", pytrace=False)
    pytest.skip(reason)


def require_root():
    if os.geteuid() != 0:
        unavailable("needs root")
