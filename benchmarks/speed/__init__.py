"""Measures real pages and real background work. See benchmarks/README.md."""
