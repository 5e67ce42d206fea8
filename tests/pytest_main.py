"""Starts pytest inside a Bazel test."""

import os
import sys
import tempfile

import pytest

options = ["-p", "no:cacheprovider", "--import-mode=importlib", "--durations=3", "--tb=short"]
options += ["-o", "markers=long", "-m", "not long"]
options += [f"--junitxml={os.environ['XML_OUTPUT_FILE']}"]
# The sandbox makes pytest's usual folder read-only if the workspace lies in it.
with tempfile.TemporaryDirectory() as scratch:
    sys.exit(pytest.main([*options, f"--basetemp={scratch}", *sys.argv[1:]]))
