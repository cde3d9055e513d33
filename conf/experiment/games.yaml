# @package _global_
# Whole games under the classic rules.
parts:
  wins:
    kind: games
    board: [beginner, intermediate, expert]
    convention: safe
    click: corner
    solver: safest
    trials: 1e4
