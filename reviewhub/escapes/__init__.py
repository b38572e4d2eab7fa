"""Escapes: recording and importing bugs found after the merge."""
