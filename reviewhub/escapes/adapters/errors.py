class UnreadableFile(Exception):
    """The message names the cause and the fix."""
