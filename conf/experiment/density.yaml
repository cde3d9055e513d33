# @package _global_
# Openings and win rates as a board fills with mines.
board: 16x16
density: range(0.05, 0.35, 0.025)
convention: [safe, opening]
click: corner
parts:
  openings:
    kind: first_click
    trials: 1e5
  wins:
    kind: games
    solver: safest
    trials: 1e4
