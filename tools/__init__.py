"""Tools for the author of an application."""
