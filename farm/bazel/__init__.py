"""Starts Bazel, and reads what it declares and builds."""
