"""Who is asked to check each pull."""
