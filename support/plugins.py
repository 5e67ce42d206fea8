"""Finds the implementations of an interface, each of which is a module in one package."""

import importlib
import pkgutil
from typing import TypeVar

_T = TypeVar("_T")


def subclasses_in(package: str, interface: type[_T]) -> list[type[_T]]:
    """Imports the package's modules, other than its tests, and returns their subclasses."""
    found = []
    for entry in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if not entry.name.endswith("_test"):
            module = importlib.import_module(f"{package}.{entry.name}")
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            found += [
                candidate
                for candidate in classes
                if issubclass(candidate, interface) and candidate.__module__ == module.__name__
            ]
    return found
