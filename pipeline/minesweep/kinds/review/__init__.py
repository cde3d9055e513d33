"""Reviews of stored games: the chance of winning that each guess gave up, and the sum of these (regret)."""
