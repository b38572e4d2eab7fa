"""Deciding a pull's verdict, and publishing it on the forge."""
