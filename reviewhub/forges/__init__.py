"""Connecting to GitHub, GitLab and Gitea, and talking to them."""
