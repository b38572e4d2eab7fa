"""The review queue: which pull each person should check next."""
