"""Builds and tries applications and firmware for a fleet. A server needs none of this."""
