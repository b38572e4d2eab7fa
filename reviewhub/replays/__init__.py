"""A finding as a test: playing it, exporting it, and keeping it as a contract."""
