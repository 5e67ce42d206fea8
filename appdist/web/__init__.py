"""The fleet's web page."""
