"""Detecting agent work, scoring it and giving it a tier."""
