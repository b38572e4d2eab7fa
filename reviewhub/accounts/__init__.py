"""Accounts, teams, sign-in and API tokens."""
