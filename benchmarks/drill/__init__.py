"""The fault drill. benchmarks/README.md has its method."""
