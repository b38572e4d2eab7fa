"""A person's check: the pull's page, visits, findings and the sign-off."""
