"""Scenario files for the simulated box. docs/simulation.md describes them."""
