"""Compiles and runs a user's program or tests, and explains a failure."""
