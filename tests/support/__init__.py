"""Real brokers, subscribers and leafedge processes for the tests and benchmarks."""

import importlib.util
import os
import shutil
import time

import pytest


def wait_for(condition, timeout_s=60):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "gave up waiting"
        time.sleep(0.02)
    return result


def find_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")


def need(name):
    """The path of a program. Without it the test is skipped, or in CI fails."""
    return find_program(name) or _lack(name)


def need_teach():
    """As `need`, for the extra that brings PyTorch."""
    if not importlib.util.find_spec("timm"):
        _lack("the extra teach")


def need_root():
    """As `need`, for the right to act as another user."""
    if os.geteuid() != 0:
        _lack("root")


def _lack(what):
    (pytest.fail if os.environ.get("LEAFEDGE_TESTS_NEED_ALL") else pytest.skip)(f"needs {what}")
