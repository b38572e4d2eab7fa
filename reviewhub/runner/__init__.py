"""Builds, contains and serves environments. It knows the server only through the API."""
