class JobFailed(Exception):
    """Says why, in a sentence for the end of the job's log."""
