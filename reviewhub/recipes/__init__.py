"""Environments that ReviewHub starts itself: their recipes, and the jobs given to runners."""
