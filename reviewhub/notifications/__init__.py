"""Notifications by email and chat, and the weekly digest."""
