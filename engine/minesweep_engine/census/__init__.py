"""Exact counts over all layouts."""
