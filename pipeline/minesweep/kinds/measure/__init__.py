"""A user's own measurement: any function of a game."""
