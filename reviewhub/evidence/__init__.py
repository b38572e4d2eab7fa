"""What CI says of a commit: its suite, its reports and signed contracts."""
