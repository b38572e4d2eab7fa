"""What was asked for: tickets, trackers and pasted requests."""
