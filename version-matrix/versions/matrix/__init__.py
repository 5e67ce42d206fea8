"""Runs every compiler's images on every interpreter."""
