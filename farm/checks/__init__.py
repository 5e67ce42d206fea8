"""Hedgehog's own linters, tests and fuzzers."""
