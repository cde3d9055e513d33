"""Whole games: the referee, and the loops that play them."""
