"""Preview environments: finding where a pull is running."""
