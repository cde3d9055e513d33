"""Whole games, played by a solver."""
