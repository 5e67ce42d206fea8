"""Chooses a compiler for each group of units, and builds an application with it."""
