"""Talks to boards, and judges test cases."""
