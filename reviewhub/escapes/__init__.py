"""Bugs found after the merge."""
