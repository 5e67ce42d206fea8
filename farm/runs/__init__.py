"""Runs of the farm, of the matrix and of a rig."""
