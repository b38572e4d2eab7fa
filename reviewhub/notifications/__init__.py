"""Telling people by email and chat, and the weekly digest."""
