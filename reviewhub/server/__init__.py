"""Serving, and the embedded worker."""
