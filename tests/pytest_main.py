"""Starts pytest inside a Bazel test."""

import os
import sys

import pytest

options = ["-p", "no:cacheprovider", "--import-mode=importlib", "--durations=3", "--tb=short"]
options += ["-o", "markers=long", "-m", "not long"]
sys.exit(pytest.main([*options, f"--junitxml={os.environ['XML_OUTPUT_FILE']}", *sys.argv[1:]]))
