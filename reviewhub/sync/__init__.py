"""Turning webhooks and polls into stored pulls."""
