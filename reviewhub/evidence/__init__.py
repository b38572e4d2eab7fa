"""Evidence from CI: a commit's suite, its uploaded reports, and signed contracts."""
