"""Optimal play, and how far solvers fall short of it."""
