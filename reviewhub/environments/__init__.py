"""Where a pull is running."""
