"""Builds and tests applications and firmware for a fleet. A server needs none of this."""
