"""Estimating the work of a gate, then enforcing it."""
