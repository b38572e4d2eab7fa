"""Serves each environment on its own host name, to those who pressed Open."""
