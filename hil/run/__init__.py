"""Runs a suite's cases on a board, and judges them."""
