# @package _global_
# Openings and win rates for a first click on each cell.
board: beginner
convention: safe
click: all
parts:
  openings:
    kind: first_click
    trials: 1e5
  wins:
    kind: games
    solver: safest
    trials: 2e4
