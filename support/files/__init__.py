"""Reads the text, CSV and TOML files that users keep, however they were saved."""
