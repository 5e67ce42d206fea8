"""Checks, cuts and packages a release."""
